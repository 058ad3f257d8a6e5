"""Carrying out a run, and the comparison that follows it."""

import hashlib
import shutil
import sys
import tempfile
from pathlib import Path

import msgspec
from django.core.files import File
from django.db import transaction
from django.db.models import QuerySet

from dropturk.audit.actions import record
from dropturk.base.errors import Refused
from dropturk.base.files import storing
from dropturk.base.work import Status, finish
from dropturk.datasets.models import Document, Split
from dropturk.field_models.models import FieldModel
from dropturk.field_models.serving import find_values
from dropturk.fields import audited, examples, gate, trainer
from dropturk.fields.actions import queue_comparison
from dropturk.fields.models import FieldComparison, FieldRun
from dropturk.training.running import Stopped, lines_of
from ocr_bridge.fields.labels import LabelledDocument
from ocr_bridge.fields.schema import Schema
from ocr_bridge.fields.scoring import FieldTally
from ocr_bridge.metrics import Matches

TRAINER = (sys.executable, "-m", trainer.__name__)
# The newest pages are taken. More would gain little, and all are held in memory.
MOST_TRAINING_PAGES, MOST_TEST_PAGES = 5000, 1000
PAGES_TO_TRY_RULES_ON, LEAST_RULE_PRECISION = 200, 0.8


def learn(run: FieldRun) -> None:
    """A run takes a minute or two, so one that was cut off simply starts again."""
    try:
        documents = _freeze(run)
        with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as stdin:
            (folder := Path(scratch, "model")).mkdir()
            order = trainer.Order(documents, run.template.field_schema, run.seed, str(folder))
            stdin.write(msgspec.json.encode(order))
            stdin.seek(0)
            curve = []
            for line in lines_of({"args": TRAINER}, stdin):
                if "loss" in line:
                    curve.append(line)
                    _save(run, curve=curve)
                elif line:
                    _save(run, report=line)
                elif not _mine(run).exists():
                    raise Stopped
            archive = Path(shutil.make_archive(str(folder), "zip", folder))
            _register(run, archive, fields_that_rules_know(run.template.field_schema, documents))
    except Stopped:
        return


def _mine(run: FieldRun) -> QuerySet[FieldRun]:
    return FieldRun.objects.filter(pk=run.pk, status=Status.RUNNING, claim=run.claim)


def _save(run: FieldRun, **changes: object) -> None:
    if not _mine(run).update(**changes):
        raise Stopped


def _freeze(run: FieldRun) -> list[LabelledDocument]:
    pages = examples.labelled(run.owner, run.template, run.datasets.all())
    newest = pages.filter(split=Split.TRAIN).order_by("-pk")[:MOST_TRAINING_PAGES]
    pairs = list(examples.with_labels(run.template, newest))
    documents = [examples.example_of(page, label) for page, label in pairs]
    sources = {page.document_id for page, _ in pairs}
    with transaction.atomic():
        # Withdrawal takes the same locks, so it either sees this run's documents or is seen here.
        standing = Document.objects.current().select_for_update().filter(pk__in=sources)
        if len(standing.order_by("pk").values("pk")) < len(sources):
            raise Refused("A document that it was to learn from has been withdrawn.")
        _save(run, data_sha256=hashlib.sha256(msgspec.json.encode(documents)).hexdigest())
        run.documents.set(sources)
    return documents


def fields_that_rules_know(schema: Schema, documents: list[LabelledDocument]) -> list[str]:
    """A team's "date" or "number" may mean something else than it does to the rules."""
    tally = FieldTally(schema)
    for document in documents[-PAGES_TO_TRY_RULES_ON:]:
        tally.add(document.values, find_values(None, schema, document.pages))
    return [
        name
        for name, matches in tally.by_field.items()
        if matches.found and matches.hits >= LEAST_RULE_PRECISION * matches.found
    ]


def _register(run: FieldRun, archive: Path, backed_by_rules: list[str]) -> None:
    model = FieldModel(
        name=f"Field model {run.pk}",
        template_name=run.template.name,
        backed_by_rules=backed_by_rules,
    )
    with archive.open("rb") as content, storing(model.archive, File(content)):
        if not (latest := _mine(run).select_for_update().first()):
            raise Stopped
        model.privacy = latest.privacy
        model.save()
        finish(_mine(run), Status.DONE, model=model)
        record(run.owner, audited.TRAINED, model, run=run.pk)
        queue_comparison(run.owner, run)


def compare(comparison: FieldComparison) -> None:
    run, schema = comparison.run, comparison.run.template.field_schema
    pages = examples.labelled(comparison.owner, run.template, run.datasets.all())
    held_out = pages.filter(split=Split.TEST).order_by("-pk")[:MOST_TEST_PAGES]
    tallies = FieldTally(schema), FieldTally(schema)
    by_page = []
    for page, label in examples.with_labels(run.template, held_out):
        read = examples.example_of(page, label).pages
        first, second = (
            tally.add(label.values, find_values(model, schema, read))
            for tally, model in zip(tallies, (run.model, comparison.incumbent), strict=True)
        )
        by_page.append((first, second))
    result = gate.Result(
        len(by_page), _scores(tallies[0]), _scores(tallies[1]), gate.noise(by_page)
    )
    FieldComparison.objects.filter(pk=comparison.pk).update(figures=msgspec.to_builtins(result))


def _scores(tally: FieldTally) -> gate.Scores:
    by_field = {name: tally.by_field.get(name, Matches()) for name in tally.schema.names}
    scores = tally.scores()
    return gate.Scores(tally.overall, by_field, scores["sure"], scores["sure_precision"])
