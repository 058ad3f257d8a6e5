from uuid import uuid4

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dropturk.accounts.privacy import Privacy
from dropturk.base.errors import Refused
from dropturk.datasets.crops import data_url
from dropturk.datasets.models import Flag, Split
from dropturk.jobs.dispatch import lease
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.kinds.protocol import Reply
from dropturk.jobs.kinds.verify import spoil
from dropturk.jobs.models import Template
from dropturk.jobs.outcomes.holding import hold_tasks
from dropturk.registry.models import OcrModel
from tests.factories import make_dataset, make_page, make_user, picture
from tests.jobs.kinds.helpers import start_job


def clean(kind="transcribe", settings=None, **reply):
    template = Template(**{"flags": Flag.values} | (settings or {}))
    return KINDS[kind].clean(template, Reply(uuid4(), **reply))


@pytest.mark.parametrize("text", ["NA", "0012", "=1+1", "null", "<b>", "שלום"])
def test_text_stays_text(text):
    assert clean(text=f" {text} ").text == text


@pytest.mark.parametrize(
    ("settings", "reply", "cause"),
    [
        ({}, {"text": "  "}, "Type the word"),
        ({}, {"text": "Total", "flag": "blank"}, "not both"),
        ({"flags": ["unreadable"]}, {"flag": "blank"}, "does not offer"),
        ({}, {"flag": "misoriented", "detail": {"turn": 45}}, "which way up"),
        ({}, {"flag": "non_english", "detail": {"script": ["Cyrl"]}}, "scripts"),
        ({"allowed_characters": "0123456789"}, {"text": "1 O"}, "“O”"),
        ({"pattern": r"\d+\.\d\d"}, {"text": "12.5"}, "pattern"),
    ],
)
def test_what_the_template_does_not_allow_is_refused(settings, reply, cause):
    with pytest.raises(Refused, match=cause):
        clean(settings=settings, **reply)


def test_only_the_detail_that_an_answer_calls_for_is_kept():
    detail = {"turn": 90, "script": "Cyrl", "other": "x"}
    kept = [clean(flag=flag, detail=detail).detail for flag in Flag.values[:3]]
    assert kept == [{"turn": 90}, {"script": "Cyrl"}, None]


def test_classifying_takes_a_flag_or_nothing():
    assert (clean("classify").flag, clean("classify", flag="blank").flag) == ("", "blank")
    with pytest.raises(Refused, match="not text"):
        clean("classify", text="Total")


@given(st.text("aZ09.é ", max_size=8))
def test_a_spoiled_reading_differs_in_one_character_if_it_can(reading):
    changes = sum(a != b for a, b in zip(reading, spoil(reading), strict=True))
    assert changes == bool(set(reading) & set("aZ09"))


@pytest.mark.parametrize(
    ("kind", "design", "split", "shown"),
    [
        ("transcribe", {}, Split.TRAIN, ""),
        ("transcribe", {"shows_suggestion": True}, Split.TRAIN, "Total"),
        ("verify", {}, Split.TRAIN, "Total"),
        ("verify", {}, Split.TEST, ""),
    ],
)
def test_a_reading_is_shown_if_asked_for_and_never_on_a_test_sample(
    manager, dataset, kind, design, split, shown
):
    make_page(dataset, ["Total"], split=split)
    [item] = lease(manager, start_job(dataset, kind=kind, **design), 5).items
    assert item["suggestion"] == shown


@pytest.mark.privacy
def test_a_private_model_makes_no_suggestion_to_an_outside_crowd(manager):
    dataset, outsider = make_dataset(manager, privacy=Privacy.PUBLIC), make_user(is_outside=True)
    make_page(dataset, ["Total"]).crops.update(read_by=OcrModel.objects.create(name="Payslips"))
    [item] = lease(outsider, start_job(dataset, outsider, kind="verify"), 5).items
    assert item["suggestion"] == ""


def line_shown_with(word, worker, job):
    [item] = [i for i in lease(worker, job, 20).items if i["image"] == data_url(picture(word))]
    names = {data_url(picture(letter)): letter for letter in "abcdefghi"}
    return ["".join(names[image] for image in item.get(side, [])) for side in ("before", "after")]


@pytest.mark.privacy
@pytest.mark.parametrize(("shows", "line"), [(False, ["", ""]), (True, ["bcd", "fg"])])
def test_the_surrounding_line_is_sent_only_if_the_template_asks(manager, dataset, shows, line):
    make_page(dataset, list("abcdefghi")).crops.filter(position__lt=7).update(line=0)
    assert line_shown_with("e", manager, start_job(dataset, shows_context=shows)) == line


@pytest.mark.privacy
def test_a_word_held_back_from_a_crowd_is_not_shown_beside_another(manager):
    dataset, outsider = make_dataset(manager, privacy=Privacy.PUBLIC), make_user(is_outside=True)
    make_page(dataset, list("abc")).crops.update(line=0)
    job = start_job(dataset, outsider, shows_context=True)
    hold_tasks(job, job.tasks.filter(crop__reading="c"))
    assert line_shown_with("b", outsider, job) == ["a", ""]
