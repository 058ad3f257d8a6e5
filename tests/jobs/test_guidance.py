"""Guidelines, practice rounds, receipts and palettes: what a worker is told."""

import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from dropturk.accounts.models import Role
from dropturk.accounts.privacy import Privacy
from dropturk.base.errors import Refused
from dropturk.jobs.actions import allow_new_practice, guidelines, review
from dropturk.jobs.answers import submit
from dropturk.jobs.dispatch import Supply, lease
from dropturk.jobs.kinds.palettes import characters_in, clean_palette
from dropturk.jobs.kinds.protocol import Reply
from dropturk.jobs.models import Lease
from dropturk.jobs.reports.guidelines import briefing_for, versions_of
from dropturk.jobs.workers import gold, own_figures
from dropturk.quality.workers import PLANTED_MISSED
from dropturk.web.templatetags.markdown import markdown
from tests.factories import make_dataset, make_page, make_user
from tests.jobs.crew import add_gold, answer, assert_consistent, record_of, start, take, words
from tests.jobs.kinds.helpers import start_job


def test_each_answer_records_the_guidelines_that_were_on_screen(manager, annotator, dataset):
    make_page(dataset, words(3))
    job = start_job(dataset, annotator)
    guidelines.revise_instructions(manager, job, "Type what you read.")
    assert not briefing_for(annotator, job, 0).has_news  # A newcomer never knew the old ones.

    answer(annotator, job, guidelines=1)
    changes = briefing_for(annotator, job, 0).changes
    answer(annotator, job, guidelines=99)

    assert {*changes} == {("equal", "Type what you"), ("delete", "see."), ("insert", "read.")}
    assert [(v.revision.version, v.answers) for v in versions_of(job)] == [(2, 1), (1, 1)]


def test_a_revision_does_not_overwrite_one_that_came_meanwhile(manager, annotator, dataset):
    make_page(dataset)
    job = start_job(dataset, annotator)
    for _ in range(2):
        guidelines.revise_instructions(manager, job, "First", based_on=1)
    with pytest.raises(Refused, match="since you opened"):
        guidelines.revise_instructions(manager, job, "Second", based_on=1)
    assert (job.guidelines_version, job.instructions()) == (2, "First")


def test_markdown_lets_no_html_script_or_image_through():
    html = markdown("**a** <script>x</script> [b](javascript:x()) ![c](https://example.com/c.png)")
    assert "<strong>a</strong>" in html
    assert not any(part in html for part in ("<script", 'href="javascript', "<img"))


def test_a_failed_practice_round_is_taken_again_on_new_gold(manager, dataset):
    add_gold(dataset, words(5, "gold"))
    make_page(dataset, words(3))
    job, [worker] = start(dataset, 1, qualification=2)
    for _ in range(2):
        answer(worker, job, "wrong", count=2)
        assert record_of(worker, job).failed_practice
        if job.answers.count() == 2:
            allow_new_practice(manager, record_of(worker, job))
    with pytest.raises(Refused, match="there are 1"):
        allow_new_practice(manager, record_of(worker, job))

    add_gold(dataset, ["more"])
    allow_new_practice(manager, record_of(worker, job))
    assert all(x.is_practice for x in answer(worker, job, count=5))
    assert record_of(worker, job).is_qualified
    assert lease(worker, job, 1).supply == Supply.MORE
    assert_consistent(job)


def test_the_accuracy_that_a_worker_sees_is_current(manager, annotator, dataset):
    make_page(dataset, words(11))
    job = start_job(dataset, annotator)
    crops = [x.task.crop for x in answer(annotator, job, count=11)]
    for crop in crops[:10]:
        assert own_figures(annotator, job)[1] is None
        review.correct(manager, crop, crop.reading)
    assert own_figures(annotator, job)[1] == 1
    review.correct(manager, crops[10], "other")
    assert own_figures(annotator, job)[1] == 0.91


def test_a_receipt_says_when_an_answer_has_no_effect(manager, annotator, dataset):
    make_page(dataset, words(2))
    job = start_job(dataset, annotator)
    first, second = take(annotator, job, 2)

    def told(*reply, **more):
        return submit(annotator, job, [Reply(*reply, **more)], timezone.now())[0].unused

    assert [told(first.pk, "a"), told(first.pk, "a")] == ["", ""]
    assert "another tab" in told(first.pk, "b")
    review.correct(manager, first.task.crop, "c")
    review.correct(manager, second.task.crop, "c")
    assert "A reviewer has settled" in told(first.pk, "d", revision=1)
    assert "finished by someone else" in told(second.pk, "d")


@pytest.mark.parametrize("batch", [5, 18, 36])
def test_no_twelve_readings_in_a_row_hold_enough_planted_ones_to_pause(dataset, batch):
    make_page(dataset, words(72))
    job, [worker] = start(dataset, 1, kind="verify")
    gold.chance.seed(batch)
    job.worker_records.create(worker=worker, failed_lately=gold.SUSPECTED)
    planted = [x.is_planted for _ in range(72 // batch) for x in take(worker, job, batch)]
    assert 0 < max(sum(planted[at : at + 12]) for at in range(60)) < PLANTED_MISSED


def test_an_unread_character_is_stored_by_nobody(manager, annotator, dataset):
    crop = make_page(dataset, ["a\ufffd"]).crops.get()
    job = start_job(dataset, annotator, kind="verify")
    [given] = take(annotator, job)
    assert given.suggestion == ""
    assert submit(annotator, job, [Reply(given.pk, crop.reading)])[0].refusal
    with pytest.raises(Refused):
        review.correct(manager, crop, crop.reading)


@pytest.mark.privacy
@pytest.mark.parametrize(
    ("privacy", "workforce", "shows_page"),
    [
        (Privacy.INTERNAL, "pool", True),
        (Privacy.CONFIDENTIAL, "alone", True),
        (Privacy.CONFIDENTIAL, "pool", False),
        (Privacy.PUBLIC, "crowd", False),
    ],
)
def test_the_page_is_beside_its_lines_only_where_privacy_allows(
    manager, privacy, workforce, shows_page
):
    dataset = make_dataset(manager, privacy=privacy)
    make_page(dataset, list("abcdefgh"))
    worker = make_user(Role.ANNOTATOR, signed=True, is_outside=workforce == "crowd")
    job = start_job(dataset, *[worker] * (workforce != "alone"), shows_page=True)
    items = lease(manager if workforce == "alone" else worker, job, 8).items

    assert ["page" in item for item in items] == [shows_page] * 8
    if shows_page:
        assert ["image" in item["page"] for item in items] == [True] + [False] * 7
        read = [Lease.objects.get(pk=item["lease"]).task.crop.reading for item in items]
        assert read == list("abcdefgh")


def test_a_palette_keeps_combining_marks_with_their_letters():
    assert clean_palette("ßo\u0308 ß ԁ\u0301 \u0301", "") == "ß ö ԁ\u0301 \u0301"
    with pytest.raises(Refused, match="not among the allowed"):
        clean_palette("ß", "abc")


@given(st.text(st.characters(categories=["L", "M", "Zs"]), max_size=15))
def test_a_stored_palette_reads_back_as_it_was(typed):
    palette = " ".join(characters_in(typed))
    assert characters_in(palette) == palette.split()


@pytest.mark.parametrize(("is_line", "paid_seconds"), [(False, 60), (True, 200)])
def test_a_line_is_paid_for_longer_than_a_word(annotator, dataset, is_line, paid_seconds):
    make_page(dataset, ["a"]).crops.update(is_line=is_line)
    job = start_job(dataset, annotator)
    answer(annotator, job, milliseconds=200_000)
    assert record_of(annotator, job).time_worked.total_seconds() == paid_seconds
    assert_consistent(job)
