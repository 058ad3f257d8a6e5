import hashlib

import pytest

from dropturk.datasets.models import Crop, Page, Split
from dropturk.datasets.splits import FEW_DOCUMENTS, split_for_page
from tests.factories import make_page


def add_page(document, seed, blank=False):
    sha256 = hashlib.sha256(seed.encode()).hexdigest()
    number = document.pages.count() + 1
    split = split_for_page(document, sha256)
    page = Page.objects.create(
        document=document, number=number, width=1, height=1, sha256=sha256, split=split
    )
    if not blank:
        Crop.objects.create(document=document, page=page, split=split)
    return page


def empty_document(dataset):
    page = make_page(dataset, [])
    page.delete()
    return page.document


@pytest.mark.parametrize("seed", range(5))
def test_even_a_small_data_set_has_both_sides(dataset, seed):
    document = empty_document(dataset)
    splits = [add_page(document, f"{seed}/{n}").split for n in range(30)]
    assert splits[:2] == [Split.TRAIN, Split.TEST]
    assert 4 <= splits.count(Split.TEST) <= 10


def test_a_blank_page_does_not_use_up_the_test_side(dataset):
    document = empty_document(dataset)
    pages = [add_page(document, str(n), blank=n == 1) for n in range(3)]
    assert [pages[0].split, pages[2].split] == [Split.TRAIN, Split.TEST]


def test_among_many_documents_a_document_stays_whole(dataset):
    documents = [empty_document(dataset) for _ in range(FEW_DOCUMENTS)]
    sides = [{add_page(d, f"{d.pk}/{n}").split for n in range(3)} for d in documents]
    assert all(len(side) == 1 for side in sides)
    assert set.union(*sides) == set(Split)


def test_a_duplicate_page_falls_on_the_side_of_its_twin(dataset):
    original = make_page(dataset, [], split=Split.TEST)
    assert split_for_page(empty_document(dataset), original.sha256) == Split.TEST
