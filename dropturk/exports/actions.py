"""Making, downloading and removing exports."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import IO

import msgspec
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from dropturk.accounts.models import Role, User
from dropturk.accounts.privacy import barrier, strictest
from dropturk.audit.actions import record, record_seen
from dropturk.base.errors import Refused
from dropturk.datasets.actions import require_given, require_unexpired
from dropturk.datasets.export_numbers import CARD_VERSION
from dropturk.datasets.models import Crop, Dataset, Document, Flag, Origin
from dropturk.datasets.stored_work import erase, finish_here
from dropturk.exports import audited
from dropturk.exports.building import Progress, build
from dropturk.exports.filters import Filters
from dropturk.exports.models import Export, Holding
from ocr_bridge.formats import archive
from ocr_bridge.formats.writers import FORMATS

TRAINING_FORMAT = "ocr-bridge"
EVERYTHING = Filters()


def start_export(
    actor: User,
    datasets: Sequence[Dataset],
    layout: str,
    filters: Filters = EVERYTHING,
    name: str = "",
) -> Export:
    """Queue an export of the documents that the actor may see."""
    export = _create(actor, datasets, layout, filters, name)
    export.enqueue()
    return export


def freeze(
    actor: User,
    datasets: Sequence[Dataset],
    layout: str = TRAINING_FORMAT,
    filters: Filters = EVERYTHING,
    name: str = "",
    progress: Progress | None = None,
) -> Export:
    """Build an export here and now, for a command or a worker. Raises `Refused` if it is empty."""
    export = _create(actor, datasets, layout, filters, name)
    return finish_here(export, partial(build, progress=progress))


@transaction.atomic
def _create(
    actor: User, datasets: Sequence[Dataset], layout: str, filters: Filters, name: str
) -> Export:
    actor.require(Role.ENGINEER)
    for dataset in datasets:
        require_given(actor, dataset)
        require_unexpired(dataset)
    _check(layout, filters)
    name = " ".join(name.split()) or _default_name(datasets)
    if len(name) > 100 or not name.isprintable():
        raise Refused("An export's name is up to 100 printable characters.")
    privacy = strictest(dataset.privacy for dataset in datasets)
    cut = Document.objects.current().filter(Exists(Crop.objects.filter(document=OuterRef("pk"))))
    documents = cut.filter(dataset__in=datasets)
    if reason := barrier(privacy, user=actor):
        own = documents.own_uploads(actor)
        if documents.visible_to(actor).exclude(pk__in=own).exists():
            raise Refused(f"{reason} Export the other data sets without the confidential ones.")
        documents = own
    if not (ids := list(documents.values_list("pk", flat=True))):
        raise Refused(reason or "There are no words to export yet. Upload some documents first.")
    export = Export.objects.create(
        name=name, owner=actor, privacy=privacy, format=layout, options=msgspec.to_builtins(filters)
    )
    export.datasets.set(datasets)
    Holding.objects.bulk_create(Holding(export=export, document_id=pk) for pk in ids)
    about = {"datasets": [each.pk for each in datasets], "format": layout, "version": CARD_VERSION}
    record(actor, audited.EXPORTED, export, **about)
    return export


def _check(layout: str, filters: Filters) -> None:
    if layout not in FORMATS:
        raise Refused(f"The format must be one of {', '.join(FORMATS)}.")
    if not 0 <= filters.min_confidence <= 1:
        raise Refused("Confidence runs from 0 to 1.")
    if not filters.origins or not set(filters.origins) <= set(Origin.values):
        raise Refused(f"Choose one or more origins among {', '.join(Origin.values)}.")
    if not set(filters.flags) <= set(Flag.values):
        raise Refused(f"Choose flags among {', '.join(Flag.values)}.")
    if filters.since and filters.until and filters.since > filters.until:
        raise Refused("The first day comes after the last.")


def _default_name(datasets: Sequence[Dataset]) -> str:
    names = ", ".join(dataset.name for dataset in datasets)
    return f"{names[:80]} {timezone.localtime():%Y-%m-%d %H.%M}"


def require_access(actor: User, export: Export) -> None:
    actor.require(Role.ENGINEER)
    if not Export.objects.visible_to(actor).contains(export):
        raise PermissionDenied("This export holds documents that you may not see.")


def download(actor: User, export: Export) -> IO[bytes]:
    """The export's zip, open for reading."""
    require_access(actor, export)
    if not export.file:
        raise Refused("This export is not ready.")
    with transaction.atomic():
        record(actor, audited.DOWNLOADED_EXPORT, export, privacy=export.current_privacy.value)
        record_seen(actor, export.holdings.values_list("document", flat=True), "downloaded")
    return export.file.storage.open(str(export.file.name), "rb")


def unpack(actor: User, export: Export, folder: Path) -> None:
    """Download an export as files."""
    with download(actor, export) as file:
        for name, content in archive.members(file):
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as out:
                out.writelines(content)


@transaction.atomic
def delete_export(actor: User, export: Export) -> None:
    require_access(actor, export)
    record(actor, audited.DELETED_EXPORT, export)
    erase(Export.objects.select_for_update().filter(pk=export.pk))


@transaction.atomic
def remove_exports_holding(actor: User, documents: Sequence[Document]) -> int:
    """Erase the exports that hold any of these, finished or not. The caller has checked rights."""
    held = Holding.objects.filter(document__in=documents).values("export")
    exports = list(Export.objects.select_for_update().filter(pk__in=held))
    for export in exports:
        record(actor, audited.REMOVED_EXPORT, export)
    erase(exports)
    return len(exports)
