import pytest
from click.testing import CliRunner
from django.db.models import F

from dropturk.cli import main
from dropturk.datasets import summaries
from dropturk.datasets.models import Crop, DocumentSummary, Label
from dropturk.jobs.actions.review import correct
from dropturk.jobs.models import (
    Answer,
    AnswerSlot,
    HourlyWork,
    JobTotals,
    PossibleDispute,
    Task,
    WorkerRecord,
)
from dropturk.jobs.outcomes import settlement
from tests.factories import make_page
from tests.jobs.crew import add_gold, answer, assert_consistent, start

SECRET = "Hush"
DAMAGE = {
    "a label's text": lambda: Label.objects.update(text="other"),
    "a lost label": lambda: Label.objects.all().delete(),
    "a label from nowhere": lambda: Label.objects.create(
        crop=Crop.objects.filter(label=None).first(), text=SECRET, origin="blind"
    ),
    "gold that nobody marked": lambda: Label.objects.update(is_gold=True),
    "a possible dispute": lambda: PossibleDispute.objects.all().delete(),
    "a script": lambda: Crop.objects.update(script="Grek", is_script_named=True),
    "a task's result": lambda: Task.objects.filter(state="done").update(text="other"),
    "a task's state": lambda: Task.objects.filter(state="open").update(state="done"),
    "an open task that nobody is offered": lambda: AnswerSlot.objects.close(),
    "an answer that lost its slot": lambda: Answer.objects.update(slot=None, credit=None),
    "a job's totals": lambda: JobTotals.objects.update(done=F("done") + 1),
    "a worker's pay": lambda: WorkerRecord.objects.update(pay=7),
    "a lost hour": lambda: HourlyWork.objects.all().delete(),
}


@pytest.fixture
def check(monkeypatch):
    monkeypatch.setattr("dropturk.cli.commands.check.start_django", lambda: None)
    return lambda *options: CliRunner().invoke(main, ["check", *options])


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_is_reported_without_quoting_anything_and_then_mended(dataset, check, damage):
    make_page(dataset, [SECRET] * 8)
    add_gold(dataset, [SECRET])
    job, (worker, _) = start(dataset, 2, overlap=1)
    answer(worker, job, count=4)
    assert check().output == "Everything agrees.\n"

    DAMAGE[damage]()
    found = check()
    assert (found.exit_code, str(dataset) in found.stdout, SECRET in found.output) == (
        1,
        True,
        False,
    )
    assert "--repair" in found.stderr
    assert check("--repair").exit_code == check().exit_code == 0
    assert_consistent(job)


def test_an_overruled_task_must_be_as_sure_as_the_decision(dataset, manager, check):
    crop = make_page(dataset, [SECRET]).crops.get()
    job, _ = start(dataset, 1, overlap=1)
    correct(manager, crop, text="Total")
    job.tasks.update(confidence=0.5)
    JobTotals.objects.update(confidence=0.5)

    assert "its confidence is not that of the decision" in check().stdout
    assert check("--repair").exit_code == 0
    assert JobTotals.objects.get().estimated_accuracy == 1


def test_totals_and_summaries_are_checked_across_batches(dataset, check, monkeypatch):
    monkeypatch.setattr(settlement, "AT_A_TIME", 3)
    monkeypatch.setattr(summaries, "DOCUMENTS_AT_A_TIME", 2)
    pages = [make_page(dataset, [SECRET] * 2) for _ in range(5)]
    job, (worker, _) = start(dataset, 2, overlap=1)
    answer(worker, job, count=10)
    summaries.write_missing()
    assert check().output == "Everything agrees.\n"

    damaged = [pages[1].document_id, pages[4].document_id]
    DocumentSummary.objects.filter(pk__in=damaged).update(labelled=0)
    assert sorted(summaries.stale(dataset)) == damaged
    assert check().exit_code == 1
