"""Carrying out a run. PyTorch loads only in the `ocr-bridge train` process that this starts."""

import fcntl
import json
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any, BinaryIO

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet

from dropturk.accounts.privacy import strictest
from dropturk.audit.actions import record
from dropturk.base.errors import Refused
from dropturk.base.work import UNFINISHED, Status, finish
from dropturk.datasets.models import Crop, Origin, Split
from dropturk.exports import actions as exports
from dropturk.exports.filters import Filters
from dropturk.exports.models import Export
from dropturk.registry.folders import adding_model
from dropturk.registry.models import OcrModel
from dropturk.registry.serving import folder_of
from dropturk.training import audited
from dropturk.training.actions import queue_scoring
from dropturk.training.models import Run
from ocr_bridge.errors import DISK_TROUBLE
from ocr_bridge.jail import Policy, confined
from ocr_bridge.train.finetune import CHECKPOINT, SURE_READING

TRAINER: tuple[str, ...] = (sys.executable, "-m", "ocr_bridge.cli", "train")
COMPLAINT = "ocr-bridge: "
MOST_POINTS = 400
TRAINER_BYTES = 64 * 2**30
# PyTorch chooses its kernels by these.
PROCESSOR_FACTS = ("/proc/cpuinfo", "/sys/devices/system/cpu")


class Stopped(Refused):
    """The run was cancelled, or given to another worker."""


def train(run: Run) -> None:
    """After a crash this is called again, and the trainer finds its checkpoint in the workspace."""
    workspace = _workspaces() / str(run.pk)
    try:
        snapshot = _snapshot(run)
        workspace.mkdir(parents=True, exist_ok=True)
        with (workspace / "lock").open("wb+") as lock:
            # A trainer outlives a killed worker by some seconds, and holds this until it ends.
            fcntl.flock(lock, fcntl.LOCK_EX)
            shutil.rmtree(workspace / "data", ignore_errors=True)
            exports.unpack(run.owner, snapshot, workspace / "data")
            _follow_trainer(run, workspace, lock)
            _register(run, workspace / "model")
    except (Refused, PermissionDenied) as reason:
        if not isinstance(reason, Stopped):
            finish(_mine(run), Status.FAILED, message=str(reason))
    clear_workspaces()


def _workspaces() -> Path:
    return settings.HOME / "training"


def clear_workspaces() -> None:
    """A workspace holds private crops, so it must not outlive its run."""
    for workspace in _workspaces().glob("[0-9]*"):
        if not Run.objects.filter(pk=workspace.name, status__in=UNFINISHED).exists():
            shutil.rmtree(workspace, ignore_errors=True)


def _mine(run: Run) -> QuerySet[Run]:
    return Run.objects.filter(pk=run.pk, status=Status.RUNNING, claim=run.claim)


def _save(run: Run, **changes: object) -> None:
    if not _mine(run).update(**changes):
        raise Stopped


def _snapshot(run: Run) -> Export:
    if run.snapshot_sha256 or run.repeat_of:
        snapshot = run.snapshot or (run.repeat_of.snapshot if run.repeat_of else None)
    else:
        by_people = Filters(origins=tuple(set(Origin.values) - {Origin.MODEL}))
        filters = Filters(readings_from=SURE_READING) if run.uses_readings else by_people
        datasets = list(run.datasets.all())
        snapshot = exports.freeze(run.owner, datasets, filters=filters, name=f"Snapshot for {run}")
    with transaction.atomic():
        if not snapshot or not Export.objects.select_for_update().filter(pk=snapshot.pk):
            raise Refused("Its snapshot has been deleted.")
        if not any(Split.TRAIN in snapshot.card.get(unit, ()) for unit in ("words", "lines")):
            raise Refused("These data sets have no training labels. Label some words first.")
        _save(run, snapshot=snapshot, snapshot_sha256=snapshot.sha256)
        taught = Crop.objects.filter(split=Split.TRAIN).values("document")
        run.documents.set(snapshot.documents.filter(pk__in=taught))
    return snapshot


def _follow_trainer(run: Run, workspace: Path, lock: BinaryIO) -> None:
    if not (workspace / "model" / CHECKPOINT).exists():
        shutil.rmtree(workspace / "model", ignore_errors=True)
    curve = run.curve
    for line in lines_of(_trainer(run, workspace), lock):
        if "loss" in line:
            # A resumed run goes back to its checkpoint.
            curve = [*(point for point in curve if point["seconds"] < line["seconds"]), line]
            curve = curve[::2] if len(curve) > MOST_POINTS else curve
            _save(run, curve=curve)
        elif line:
            _save(run, report=line)
        elif not _mine(run).exists():
            raise Stopped


def _trainer(run: Run, workspace: Path) -> dict[str, Any]:
    """The arguments for `subprocess.Popen`. An uploaded parent is loaded only in the sandbox."""
    arguments: list[object] = [workspace / "data" / "train", "--out", workspace / "model", "--json"]
    arguments += ["--minutes", str(run.minutes), "--seed", str(run.seed)]
    if run.ignores_case:
        arguments.append("--ignore-case")
    if parent := folder_of(run.parent):
        arguments += ["--model", parent]
    if not run.parent.is_untrusted:
        return {"args": [*TRAINER, *arguments]}
    policy = Policy(
        memory_bytes=TRAINER_BYTES,
        readable=(str(parent), *PROCESSOR_FACTS),
        writable=(str(workspace),),
    )
    _, _, module, *options = TRAINER
    return confined(module, [*options, *arguments], policy)


def lines_of(process: dict[str, Any], stdin: IO[bytes]) -> Iterator[dict[str, Any]]:
    """The trainer's JSON lines, and an empty one for each silent second. Leaving kills it."""
    lines: SimpleQueue[bytes] = SimpleQueue()
    with (
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(**process, stdin=stdin, stdout=subprocess.PIPE, stderr=errors) as trainer,
    ):

        def pass_on() -> None:
            for line in [] if trainer.stdout is None else trainer.stdout:
                lines.put(line)
            lines.put(b"")

        reader = threading.Thread(target=pass_on, daemon=True)
        reader.start()
        try:
            while line := _next(lines):
                yield json.loads(line)
            trainer.wait()
        finally:
            trainer.kill()
            reader.join()
        errors.seek(0)
        said = errors.read().decode(errors="replace").strip()
    if trainer.returncode:
        last_line = said.rpartition("\n")[2]
        if trainer.returncode == DISK_TROUBLE:
            raise OSError(last_line)  # An outage, which the run waits out.
        if trainer.returncode == 1 and last_line.startswith(COMPLAINT):
            raise Refused(last_line.removeprefix(COMPLAINT))
        raise RuntimeError(f"The trainer ended with status {trainer.returncode}. {said}")


def _next(lines: SimpleQueue[bytes]) -> bytes:
    try:
        return lines.get(timeout=1)
    except Empty:
        return b"{}"


def _register(run: Run, folder: Path) -> None:
    model = OcrModel(name=f"Model of run {run.pk}", parent=run.parent, maker=run.owner)
    model.is_untrusted = run.parent.is_untrusted
    with adding_model(model, folder):
        if not (latest := _mine(run).select_for_update().first()):
            raise Stopped
        model.privacy = strictest([latest.privacy, latest.parent.privacy])
        model.save()
        finish(_mine(run), Status.DONE, model=model)
        record(run.owner, audited.TRAINED, model, run=run.pk)
        queue_scoring(run, model)
