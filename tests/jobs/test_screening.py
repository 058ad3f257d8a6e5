"""Every way by which a word could reach an outside crowd."""

import pytest

from dropturk.accounts.privacy import Privacy
from dropturk.datasets.crops import data_url
from dropturk.datasets.models import Crop, Label, Origin
from dropturk.jobs.actions import add_new_words, release_holds
from dropturk.jobs.actions.review import correct
from dropturk.jobs.dispatch import lease
from dropturk.jobs.models import Hold
from dropturk.jobs.upkeep import restock
from tests.factories import make_dataset, make_page, make_pool, make_user, picture
from tests.jobs.crew import add_gold, answer, assert_consistent, start, take

pytestmark = pytest.mark.privacy
CARD = ["4111", "1111", "2222", "3333"]


@pytest.fixture
def public(manager):
    return make_dataset(manager, privacy=Privacy.PUBLIC)


def for_crowd(dataset, **options):
    pool = make_pool(make_user(is_outside=True), make_user(is_outside=True), is_outside=True)
    return start(dataset, pool=pool, **{"overlap": 1} | options)


def shown(worker, job):
    return sorted(x.task.crop.reading for _ in range(3) for x in take(worker, job, 50))


def test_a_number_split_over_words_is_held_until_released(public, manager):
    make_page(public, ["Card", *CARD, "Thanks"])
    job, (worker, _) = for_crowd(public)
    assert job.progress.held == 4
    assert shown(worker, job) == ["Card", "Thanks"]

    assert release_holds(manager, job, Hold.objects.filter(crop__reading="4111")) == 1
    assert shown(worker, job) == ["4111"]
    assert_consistent(job)


def test_an_inside_pool_is_not_screened(public):
    make_page(public, CARD)
    job, (worker, *_) = start(public)
    assert shown(worker, job) == sorted(CARD)


def test_words_added_later_are_screened(public, manager):
    make_page(public, ["Total"])
    job, (worker, _) = for_crowd(public)
    make_page(public, ["someone@example.com"])
    add_new_words(manager, job)
    assert (job.progress.held, shown(worker, job)) == (1, ["Total"])


def test_the_unlabelled_part_of_a_number_is_held(public):
    crops = make_page(public, ["Card", *CARD]).crops.filter(reading__in=CARD[:3])
    Label.objects.bulk_create(Label(crop=c, text=c.reading, origin=Origin.BLIND) for c in crops)
    job, (worker, _) = for_crowd(public)
    assert shown(worker, job) == ["Card"]


def test_gold_is_screened_by_its_label_whenever_it_comes(public):
    make_page(public, ["Total"])
    add_gold(public, ["first", "second"])
    job, (worker, _) = for_crowd(public, qualification=2)
    add_gold(public, ["late@example.com", "third"])
    Label.objects.filter(text="first").update(text="202-555-0143")
    Label.objects.filter(text="second").update(is_gold=False)
    restock(job)

    assert shown(worker, job) == ["third"]


def test_a_word_is_held_when_a_better_model_reads_it(public, manager):
    make_page(public, ["smudge"])
    job, (first, second) = for_crowd(public, overlap=2)
    answer(first, job)
    Crop.objects.update(reading="someone@example.com")

    assert shown(second, job) == []
    assert_consistent(job)
    release_holds(manager, job, Hold.objects.all())
    assert len(shown(second, job)) == 1
    assert_consistent(job)


def test_a_turned_crop_waits_since_nothing_has_read_it(public):
    make_page(public, ["ʇxǝʇ"])
    job, (first, second) = for_crowd(public)
    answer(first, job, flag="misoriented", detail={"turn": 180})
    assert shown(second, job) == []
    assert Hold.objects.get().looks_like == "unread"


def test_releasing_an_unread_word_does_not_cover_what_it_turns_out_to_be(public, manager):
    make_page(public, ["x"]).crops.update(reading="", read_by=None)
    job, (worker, _) = for_crowd(public)
    release_holds(manager, job, Hold.objects.all())
    Crop.objects.update(reading="someone@example.com")
    assert shown(worker, job) == []


def test_a_context_line_leaves_out_held_words_even_once_typed(public, manager):
    page = make_page(public, ["Mail", "someone@example.com", "now"])
    page.crops.update(line=0)
    job, (worker, _) = for_crowd(public)
    job.template.shows_context = True
    correct(manager, page.crops.get(position=1), "someone@example.com")

    items = lease(worker, job, 9).items
    beside = {image for item in items for image in item["before"] + item["after"]}
    assert beside == {data_url(picture("Mail")), data_url(picture("now"))}


def test_a_whole_page_is_held_until_all_its_words_are_released(public, manager):
    make_page(public, ["Card", *CARD])
    job, (worker, _) = for_crowd(public, kind="page")
    release_holds(manager, job, Hold.objects.filter(crop__reading="4111"))
    assert lease(worker, job, 2).items == []

    release_holds(manager, job, Hold.objects.all())
    assert len(lease(worker, job, 2).items) == 1
    assert_consistent(job)
