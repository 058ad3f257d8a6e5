"""The worker's side of a run, with a stand-in trainer that copies the bundled model."""

import sys

import pytest
from django.conf import settings
from django.core.exceptions import PermissionDenied

from dropturk.base.errors import Refused
from dropturk.base.work import Status
from dropturk.datasets.models import Split
from dropturk.exports.actions import delete_export
from dropturk.training import actions, comparing, running, tasks
from dropturk.training.models import Run
from tests.factories import make_dataset, make_page
from tests.training.helpers import labelled_page

PRELUDE = """
import json, shutil, sys, time
from pathlib import Path
from ocr_bridge import formats, model_folder
labels, out = formats.load(sys.argv[1]), Path(sys.argv[3])
print(json.dumps({"seconds": 1, "progress": 0.5, "loss": 2}), flush=True)
"""
FINISH = """
shutil.copytree(model_folder.BUNDLED, out, dirs_exist_ok=True)
print(json.dumps({"texts": sorted(crop.text for crop in labels.crops)}))
"""


@pytest.fixture
def trainer(monkeypatch, dataset):
    labelled_page(dataset)
    monkeypatch.setattr(comparing, "compare", lambda comparison: None)
    return lambda code: monkeypatch.setattr(
        running, "TRAINER", (sys.executable, "-c", PRELUDE + code)
    )


def carried_out(run):
    tasks.train(run.pk)
    return Run.objects.get(pk=run.pk)


def test_a_run_learns_from_training_labels_alone_and_leaves_no_crops(engineer, dataset, trainer):
    trainer(FINISH)
    held_out = labelled_page(dataset, ["Secret"], split=Split.TEST)
    make_page(dataset, ["Guess"], confidence=0.999)
    run = carried_out(actions.start_run(engineer, [dataset]))
    assert run.status == Status.DONE
    assert run.report == {"texts": ["12.50", "Total"]}
    assert run.curve == [{"seconds": 1, "progress": 0.5, "loss": 2}]
    assert held_out.document not in run.documents.all()
    assert run.model.privacy == dataset.privacy
    assert run.model.comparisons.get().incumbent.name == "Bundled"
    assert not list((settings.HOME / "training").iterdir())


def test_a_repeat_uses_the_same_snapshot_whatever_came_since(engineer, dataset, trainer):
    trainer(FINISH)
    make_page(dataset, ["Guess"], confidence=0.999)
    first = carried_out(actions.start_run(engineer, [dataset], seed=7, uses_readings=True))
    labelled_page(dataset, ["Later"])
    again = carried_out(actions.repeat_run(engineer, first))
    assert (again.seed, again.snapshot) == (7, first.snapshot)
    assert again.report == {"texts": ["12.50", "Guess", "Total"]}

    delete_export(engineer, first.snapshot)
    with pytest.raises(Refused, match="deleted"):
        actions.repeat_run(engineer, Run.objects.get(pk=first.pk))


def test_after_a_crash_the_trainer_finds_its_checkpoint(engineer, dataset, trainer):
    crash_once = """
if not (out / "checkpoint.safetensors").exists():
    out.mkdir()
    (out / "checkpoint.safetensors").touch()
    sys.exit(9)
"""
    trainer(crash_once + FINISH)
    run = actions.start_run(engineer, [dataset])
    with pytest.raises(RuntimeError, match="status 9"):
        carried_out(run)
    run = carried_out(run)
    assert (run.status, len(run.curve)) == (Status.DONE, 1)


def test_a_new_attempt_waits_for_the_last_ones_trainer(engineer, dataset, trainer):
    leave_an_orphan = """
import subprocess
if not (out.parent / "started").exists():
    (out.parent / "started").touch()
    late = "import sys, time; time.sleep(1); open(sys.argv[1], 'w')"
    subprocess.Popen([sys.executable, "-c", late, out.parent / "ended"], stdout=subprocess.DEVNULL)
    sys.exit(9)
assert (out.parent / "ended").exists()
"""
    trainer(leave_an_orphan + FINISH)
    run = actions.start_run(engineer, [dataset])
    with pytest.raises(RuntimeError, match="status 9"):
        carried_out(run)
    assert carried_out(run).status == Status.DONE


def test_the_trainers_own_reason_reaches_the_page(engineer, dataset, trainer):
    trainer("sys.exit('ocr-bridge: The weights are damaged.')")
    run = carried_out(actions.start_run(engineer, [dataset]))
    assert (run.status, run.message) == (Status.FAILED, "The weights are damaged.")


def test_a_run_waits_out_a_full_disk(engineer, dataset, trainer):
    trainer("""
from ocr_bridge import cli
def fill_the_disk(*_, **__):
    raise OSError(28, "No space left on device")
cli.group.main = fill_the_disk
cli.main()
""")
    run = actions.start_run(engineer, [dataset])
    with pytest.raises(OSError, match="No space left"):
        carried_out(run)
    run.refresh_from_db()
    assert (run.status, run.attempts) == (Status.WAITING, 0)

    trainer(FINISH)
    assert carried_out(run).status == Status.DONE


def test_cancelling_stops_the_trainer(engineer, dataset, trainer, monkeypatch):
    trainer("time.sleep(600)")
    run, save = actions.start_run(engineer, [dataset]), running._save

    def cancel_once_it_learns(run, **changes):
        save(run, **changes)
        if "curve" in changes:
            actions.cancel_run(engineer, run)

    monkeypatch.setattr(running, "_save", cancel_once_it_learns)
    run = carried_out(run)
    assert (run.status, run.model) == (Status.CANCELLED, None)
    assert not list((settings.HOME / "training").iterdir())


def test_a_data_set_with_only_held_out_labels_is_refused(engineer, dataset):
    labelled_page(dataset, split=Split.TEST)
    with pytest.raises(Refused, match="no training labels"):
        actions.start_run(engineer, [dataset])


@pytest.mark.privacy
def test_nobody_trains_on_what_they_may_not_see(manager, engineer):
    not_given, no_nda = make_dataset(manager), make_dataset(engineer, privacy="confidential")
    for dataset in (not_given, no_nda):
        labelled_page(dataset, uploader=manager)
    with pytest.raises(PermissionDenied):
        actions.start_run(engineer, [not_given])
    with pytest.raises(Refused, match="that you may see"):
        actions.start_run(engineer, [no_nda])
