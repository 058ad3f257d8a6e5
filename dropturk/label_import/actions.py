"""Importing labels: upload, preview, then confirm or discard."""

import tempfile
import zipfile
from collections.abc import Iterable, Sequence
from datetime import timedelta
from itertools import chain
from pathlib import Path

import msgspec
from django.core.exceptions import PermissionDenied
from django.core.files import File
from django.db import transaction
from django.db.models import Q, QuerySet
from django.template.defaultfilters import filesizeformat
from django.utils import timezone

from dropturk.accounts.models import User
from dropturk.accounts.privacy import barrier
from dropturk.audit.actions import record, record_seen
from dropturk.base.errors import Refused
from dropturk.base.files import erase_files, local_copy, storing
from dropturk.base.text import file_name
from dropturk.base.work import UNFINISHED, Status
from dropturk.datasets.actions import require_given, require_unexpired
from dropturk.datasets.file_types import members_of
from dropturk.datasets.models import Dataset, Document
from dropturk.datasets.stored_work import erase
from dropturk.label_import import audited, predicted
from dropturk.label_import.applying import apply, samples, store_predictions
from dropturk.label_import.matching import Matcher
from dropturk.label_import.models import LabelImport
from dropturk.label_import.planning import Plan, Planner
from dropturk.label_import.terms import Options, Report, Use
from dropturk.predictions import actions as predictions
from ocr_bridge.errors import BadFile
from ocr_bridge.formats import readers
from ocr_bridge.formats.source import check_size
from ocr_bridge.limits import MAX_FILE_BYTES

SAMPLES = 24
KEPT_FOR = timedelta(days=1)


def start_import(
    actor: User, dataset: Dataset, files: Sequence[File], options: Options
) -> LabelImport:
    """Store label files and queue their preview. No label changes until it is confirmed."""
    documents = _documents(actor, dataset)
    if documents.filter(status__in=UNFINISHED).exists():
        raise Refused("Some documents are still being cut. Import their labels once that is done.")
    _require_within_limits(files)
    if options.model:
        predictions.require_importable(options.model)
    upload = LabelImport(dataset=dataset, owner=actor, options=msgspec.to_builtins(options))
    with tempfile.TemporaryFile() as zipped:
        with zipfile.ZipFile(zipped, "w") as archive:
            for file in files:
                with archive.open(file_name(file.name or ""), "w", force_zip64=True) as member:
                    member.writelines(file.chunks())
        with storing(upload.file, File(zipped)):
            upload.save()
            record(actor, audited.UPLOADED_LABELS, upload, dataset=dataset.pk)
            upload.enqueue()
    return upload


def _require_within_limits(files: Sequence[File]) -> None:
    """Before anything is stored. A file inside a zip is checked when it is read."""
    if sum(file.size for file in files) > MAX_FILE_BYTES:
        raise Refused(f"Together the files pass the limit of {filesizeformat(MAX_FILE_BYTES)}.")
    try:
        for file in files:
            if readers.holds_labels(Path(name := file_name(file.name or ""))):
                check_size(name, file.size)
    except BadFile as reason:
        raise Refused(str(reason)) from None


def report_of(actor: User, upload: LabelImport) -> Report:
    _require_own(actor, upload)
    record_seen(actor, upload.documents.values_list("pk", flat=True))
    return msgspec.convert(upload.report, Report)


@transaction.atomic
def confirm_import(actor: User, upload: LabelImport) -> None:
    _require_own(actor, upload)
    previewed = LabelImport.objects.filter(pk=upload.pk, status=Status.DONE, is_confirmed=False)
    if not previewed.update(is_confirmed=True):
        raise Refused("This import has no preview waiting to be confirmed.")
    record(actor, audited.CONFIRMED_LABELS, upload, dataset=upload.dataset_id, **upload.options)
    upload.restart()


@transaction.atomic
def discard_import(actor: User, upload: LabelImport) -> None:
    _require_own(actor, upload)
    if LabelImport.objects.filter(pk=upload.pk, is_confirmed=True).exists():
        raise Refused("This import is confirmed, so it can no longer be discarded.")
    record(actor, audited.DISCARDED_LABELS, upload)
    erase([upload])


@transaction.atomic
def forget_old_imports() -> None:
    """A preview holds text and pixels, so it does not linger."""
    erase(LabelImport.objects.filter(finished_at__lt=timezone.now() - KEPT_FOR, due_at=None))


@transaction.atomic
def remove_imports_about(documents: Sequence[Document]) -> None:
    """Erase label files and previews that may hold the words of documents being withdrawn.

    An import that is confirmed goes on, and erases its own files when it is done.
    """
    imports = LabelImport.objects.filter(dataset__in={each.dataset_id for each in documents})
    under_way = Q(is_confirmed=True, status__in=UNFINISHED)
    imports.filter(under_way).update(report={})
    erase(imports.exclude(under_way))


def run(upload: LabelImport) -> None:
    if not upload.file:
        return  # Applied by a worker that was cut off before it could say so.
    options, report = msgspec.convert(upload.options, Options), Report()
    try:
        documents = _documents(upload.owner, upload.dataset)
        matcher = Matcher(upload.dataset, documents, options, report)
    except PermissionDenied as error:
        raise Refused(error) from error
    with local_copy(upload.file) as path:
        matcher.add_files(members_of(path), predictions=bool(options.model))
    if options.use == Use.PREDICTIONS:
        plans = predicted.plans(matcher, options, report)
    else:
        plans = Planner(options, report).plans(matcher)
    row = LabelImport.objects.filter(pk=upload.pk)
    if not upload.is_confirmed:
        shown = _preview(plans, report, each=max(SAMPLES // max(len(matcher.pages), 1), 3))
        with transaction.atomic():
            if row.update(report=msgspec.to_builtins(report)):
                upload.documents.set(shown)
        return
    if options.model:
        _import_from_model(upload, options, plans, _has_confidences(matcher))
    else:
        for plan in plans:
            apply(upload.dataset_id, plan, options.use)
    with transaction.atomic():
        row.update(file="", report=msgspec.to_builtins(report))
        erase_files([upload.file.name])


def _import_from_model(
    upload: LabelImport, options: Options, plans: Iterable[Plan], has_confidences: bool
) -> None:
    model = predictions.imported_model(upload.owner, options.model)
    for plan in plans:
        apply(upload.dataset_id, plan, options.use)
        store_predictions(plan, model, has_confidences)
    is_suggested = options.use == Use.SUGGESTIONS
    predictions.use_imported(upload.owner, upload.dataset, model, reads_first=is_suggested)


def _has_confidences(matched: Matcher) -> bool:
    """The readers give 1 where a file states none, and no model is certain of every word."""
    of_crops = (crop.confidence for crop in matched.crops.values())
    of_boxes = (box.confidence for page in matched.pages.values() for box in page.boxes)
    return any(confidence != 1 for confidence in chain(of_crops, of_boxes))


def _preview(plans: Iterable[Plan], report: Report, each: int) -> set[int]:
    """Fill the report, and return the documents whose pixels it shows."""
    shown = set()
    for plan in plans:
        if room := SAMPLES - len(report.samples):
            report.samples += samples(plan, min(each, room))
            shown |= plan.documents
    return shown


def _documents(actor: User, dataset: Dataset) -> QuerySet[Document]:
    require_given(actor, dataset)
    require_unexpired(dataset)
    documents = Document.objects.visible_to(actor).filter(dataset=dataset)
    if not documents.exists():
        barred = (
            barrier(dataset.privacy, user=actor) if dataset.documents.current().exists() else None
        )
        raise Refused(barred or "Upload the documents or crops first, then their labels.")
    return documents


def _require_own(actor: User, upload: LabelImport) -> None:
    if not LabelImport.objects.visible_to(actor).contains(upload):
        raise PermissionDenied("This import is not yours to see.")
