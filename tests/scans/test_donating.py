from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from dropturk.accounts.models import Role
from dropturk.accounts.privacy import Privacy
from dropturk.base.errors import Refused
from dropturk.datasets.models import Crop, Document, Flag, Label, Page
from dropturk.datasets.page_edits import EditedWord, redraw
from dropturk.jobs.actions import review
from dropturk.jobs.dispatch import Supply, lease
from dropturk.scans import donating
from dropturk.scans.actions import add_scan, correct_word
from dropturk.scans.returning import return_labels
from dropturk.scans.search import search
from dropturk.workflows.ending import end_job
from dropturk.workflows.reclassify import reclassify
from dropturk.workflows.retention import withdraw_donation
from ocr_bridge.page import quad_of
from tests.factories import give_label, make_pool, make_user, sign_nda
from tests.samples import scan, upload

BAKERY = 1


@pytest.fixture
def programme(manager, annotator):
    sign_nda(manager)
    return donating.start_programme(manager, make_pool(annotator))


@pytest.fixture
def donated(owner, receipt, programme, background, monkeypatch):
    """The receipt, donated, with one word that the model doubts and no random sample."""
    monkeypatch.setattr(donating, "DRIFT_SHARE", 0)
    page = receipt.pages.get()
    for position, word in enumerate(page.words):
        word["confidence"] = 0.3 if position == BAKERY else 0.99
    page.save()
    with background():
        donating.donate(owner, receipt)
    programme.refresh_from_db()
    return receipt


@pytest.mark.privacy
def test_nothing_leaves_a_scan_until_its_owner_opts_in(receipt, programme):
    assert not Document.objects.exists()


def test_a_donation_needs_an_open_programme(owner, receipt):
    with pytest.raises(Refused, match="does not take donations"):
        donating.donate(owner, receipt)


@pytest.mark.privacy
def test_doubtful_words_reach_only_the_pool_under_nda(donated, programme, annotator):
    assert donated.donation.consent == donating.CONSENT
    assert "bakery" not in donated.donation.document.name
    assert [task.crop.reading for task in programme.job.tasks.all()] == ["Bakery"]
    assert lease(annotator, programme.job, 5).supply == Supply.BARRED
    sign_nda(annotator)
    assert len(lease(annotator, programme.job, 5).items) == 1


def test_a_later_donation_joins_the_standing_job_with_a_blind_sample(
    owner, donated, programme, background, monkeypatch
):
    monkeypatch.setattr(donating, "DRIFT_SHARE", 1)
    with background():
        letter = add_scan(owner, upload("letter.png", scan("Payment received")))
    with background():
        donating.donate(owner, letter)

    assert programme.job.tasks.count() == 3
    assert [crop.is_blind for crop in letter.donation.document.crops.all()] == [True, True]


def test_a_label_goes_back_into_the_scan_unless_its_owner_knows_better(owner, donated, manager):
    review.correct(manager, Crop.objects.get(), "Bakehouse", "")
    return_labels()
    assert search(owner, "bakehouse")

    correct_word(owner, donated.pages.get(), BAKERY, "Barbers")
    return_labels()
    assert donated.readings()[0].words[BAKERY].text == "Barbers"


@pytest.mark.privacy
def test_withdrawing_removes_the_copy_and_keeps_the_scan(owner, donated, programme, background):
    copy = Page.objects.get().image.name
    with background():
        withdraw_donation(owner, donated)

    assert donated.donation is None
    assert not Crop.objects.exists()
    assert not programme.job.tasks.exists()
    assert not default_storage.exists(copy)
    assert default_storage.exists(donated.pages.get().image.name)


@pytest.mark.privacy
def test_not_even_an_admin_can_loosen_donations(programme):
    with pytest.raises(Refused, match="Donors"):
        reclassify(make_user(Role.ADMIN), programme.dataset, Privacy.PUBLIC, "Cheaper.")


def test_labels_find_their_words_after_the_donated_page_is_edited(donated):
    before, crop = donated.readings()[0].text, Crop.objects.get()
    words = [EditedWord(crop.quad, "Bakehouse"), EditedWord(quad_of(400, 10, 500, 40), "Drawn")]
    for each, word in zip(redraw(crop.page, words)[0], words, strict=True):
        give_label(each, word.text)
    return_labels()
    assert donated.readings()[0].text == before.replace("Bakery", "Bakehouse")


@pytest.mark.parametrize("change", ["flagged", "rotated", "taken back", "withdrawn"])
def test_the_models_reading_returns_when_a_label_no_longer_stands(owner, donated, manager, change):
    before, crop = donated.readings()[0].words[BAKERY], Crop.objects.get()
    review.correct(manager, crop, "Bakehouse")
    return_labels()
    assert donated.readings()[0].words[BAKERY].text == "Bakehouse"
    # So long ago that only the change below can bring the scan up again.
    Label.objects.update(labelled_at=timezone.now() - timedelta(days=1))

    match change:
        case "flagged":
            review.correct(manager, crop, "", Flag.UNREADABLE)
        case "rotated":
            review.correct(manager, crop, "", Flag.MISORIENTED, {"turn": 90})
        case "taken back":
            review.take_back(manager, crop.decisions.get())
        case "withdrawn":
            withdraw_donation(owner, donated)
    return_labels()

    assert donated.readings()[0].words[BAKERY] == before
    assert not search(owner, "bakehouse")


def test_a_donation_after_the_standing_job_has_ended_starts_another(
    owner, manager, donated, programme, background, monkeypatch
):
    end_job(manager, programme.job)
    monkeypatch.setattr(donating, "DRIFT_SHARE", 1)
    with background():
        letter = add_scan(owner, upload("letter.png", scan("Payment received")))
    with background():
        donating.donate(owner, letter)
    programme.refresh_from_db()
    assert (programme.job.ended_at, programme.job.tasks.count()) == (None, 3)


def test_a_pdfs_own_text_is_not_asked_about(owner, receipt, programme, background, monkeypatch):
    monkeypatch.setattr(donating, "DRIFT_SHARE", 1)
    receipt.pages.update(typeset=[0, 1, 2, 3])
    with background():
        donating.donate(owner, receipt)
    assert Crop.objects.count() == len(receipt.pages.get().words) - 4
