import io

import pytest
from django.urls import reverse
from PIL import Image

from dropturk.accounts.models import Role
from dropturk.base.errors import Refused
from dropturk.datasets.models import Crop, CropImage, Flag
from tests.factories import make_page, make_pool, make_user
from tests.jobs.crew import answer, assert_consistent, label_of, start


@pytest.fixture
def crop(dataset):
    return make_page(dataset, ["Total"], confidence=0.3).crops.get()


def size_of(crop):
    return Image.open(io.BytesIO(CropImage.objects.get(crop=crop).data)).size


def pool_reading(script):
    return make_pool(make_user(Role.ANNOTATOR), scripts=[script])


def test_a_misoriented_crop_is_turned_and_asked_again_as_a_new_task(dataset, crop):
    job, (first, second, _) = start(dataset, overlap=2)
    width, height = size_of(crop)
    for worker in first, second:
        answer(worker, job, flag=Flag.MISORIENTED, detail={"turn": 90})
    assert (size_of(crop), label_of(crop), job.tasks.count()) == ((height, width), None, 2)
    for worker in first, second:
        answer(worker, job, "Total")
    assert label_of(crop).text == "Total"
    assert_consistent(job)


def test_a_crop_is_not_turned_for_ever(dataset, crop):
    job, (worker,) = start(dataset, 1, overlap=1)
    while answer(worker, job, flag=Flag.MISORIENTED, detail={"turn": 90}):
        pass
    assert (job.tasks.count(), label_of(crop).flag) == (4, Flag.MISORIENTED)


def test_a_foreign_word_goes_to_a_pool_that_reads_its_script(dataset, crop):
    job, (worker,) = start(dataset, pool=pool_reading("Latn"), overlap=1)
    answer(worker, job, flag=Flag.NON_ENGLISH, detail={"script": "Cyrl"})
    assert label_of(crop).flag == Flag.NON_ENGLISH
    with pytest.raises(Refused):
        start(dataset, pool=pool_reading("Grek"))
    job, (reader,) = start(dataset, pool=pool_reading("Cyrl"), overlap=1)
    answer(reader, job, "Итого")
    assert (label_of(crop).text, label_of(crop).flag) == ("Итого", "")


@pytest.mark.parametrize(
    ("pool_reads", "guess", "confidence", "is_asked"),
    [
        ("Latn", "Cyrl", 0.6, True),
        ("Cyrl", "Latn", 0.6, True),
        ("Latn", "Cyrl", 0.99, False),
        ("Jpan", "Hani", 0.99, True),
        ("Kore", "Hang", 0.99, True),
    ],
)
def test_only_a_sure_reading_keeps_a_word_from_a_pool(
    dataset, crop, pool_reads, guess, confidence, is_asked
):
    [other] = make_page(dataset, ["word"], confidence=confidence).crops.all()
    Crop.objects.filter(pk=other.pk).update(script=guess)
    job, _ = start(dataset, pool=pool_reading(pool_reads))
    assert job.tasks.filter(crop=other).exists() == is_asked


def test_the_manager_is_told_of_words_that_are_left_to_other_pools(client, manager, dataset, crop):
    make_page(dataset, ["Итого"], confidence=0.99).crops.update(script="Cyrl")
    job, (worker,) = start(dataset, pool=pool_reading("Latn"), overlap=1)
    answer(worker, job)
    with pytest.raises(Refused, match="does not read"):
        start(dataset, pool=job.pool)
    client.force_login(manager)
    notice = f"{reverse('jobs:new_words', args=[job.pk])}?latest"
    assert "1 unlabelled word in a script" in client.get(notice).text
    start(dataset, pool=pool_reading("Cyrl"))
    assert "script" not in client.get(notice).text


@pytest.mark.parametrize("flag", [Flag.BLANK, Flag.UNREADABLE, Flag.BAD_CROP])
def test_other_flags_become_the_label(dataset, crop, flag):
    job, workers = start(dataset)
    for worker in workers:
        answer(worker, job, flag=flag)
    assert (label_of(crop).text, label_of(crop).flag, job.progress.flags) == ("", flag, {flag: 1})


def test_a_crop_classified_as_fine_is_left_for_a_job_that_types_it(dataset, crop):
    job, workers = start(dataset, kind="classify")
    for worker in workers:
        answer(worker, job, "")
    assert (job.progress.done, label_of(crop)) == (1, None)
    with pytest.raises(Refused):
        start(dataset, kind="classify")
    assert start(dataset)[0].progress.tasks == 1
