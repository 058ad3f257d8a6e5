from datetime import timedelta

import pytest
from django.utils import timezone

from dropturk.accounts.models import Role
from dropturk.accounts.privacy import Privacy
from dropturk.jobs.dispatch import lease, release
from tests.factories import make_dataset, make_page, make_pool, make_user
from tests.jobs.crew import start, words

pytestmark = [pytest.mark.privacy, pytest.mark.django_db]


def job_for(worker, privacy=Privacy.CONFIDENTIAL, uploader=None, **options):
    staff = [make_user(Role.MANAGER, signed=True), *([uploader] if uploader else [])]
    dataset = make_dataset(*staff, privacy=privacy)
    make_page(dataset, words(50), uploader=uploader)
    return start(dataset, pool=make_pool(worker), **options)[0]


def pull(worker, job, times, seconds_apart=0):
    """How many crops someone gets who asks for 50 again and again."""
    began, pulled = timezone.now(), 0
    for n in range(times):
        items = lease(worker, job, 50, began + timedelta(seconds=n * seconds_apart)).items
        release(worker, job, [item["lease"] for item in items])
        pulled += len(items)
    return pulled


@pytest.fixture
def worker():
    return make_user(Role.ANNOTATOR, signed=True)


def test_a_rush_meets_the_cap_in_every_job(worker):
    job, other = job_for(worker), job_for(worker)
    began = timezone.now()
    assert pull(worker, job, 8) == 300
    assert "limited pace" in lease(worker, other, 50, began).message
    assert len(lease(worker, other, 50, began + timedelta(seconds=70)).items) == 50


@pytest.mark.parametrize(("kind", "words_a_minute"), [("transcribe", 250), ("verify", 750)])
def test_nobody_honest_is_slowed(worker, kind, words_a_minute):
    assert pull(worker, job_for(worker, kind=kind), 24, 60 * 50 / words_a_minute) == 24 * 50


def test_own_uploads_and_looser_classes_are_not_capped(worker, settings):
    settings.CONFIDENTIAL_WORDS_A_MINUTE = 60
    uploader = make_user(Role.ANNOTATOR, Role.ENGINEER, signed=True)
    assert pull(uploader, job_for(uploader, uploader=uploader), 3) == 150
    assert pull(worker, job_for(worker, Privacy.INTERNAL), 3) == 150
    assert pull(worker, job_for(worker), 3) == 60


def test_zero_lifts_the_cap(worker, settings):
    settings.CONFIDENTIAL_WORDS_A_MINUTE = 0
    assert pull(worker, job_for(worker), 8) == 400
