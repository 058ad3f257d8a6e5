"""Writing an export's file."""

import hashlib
import json
import tempfile
import time
from collections.abc import Callable
from typing import Any

from django.core.files import File

from dropturk.base.errors import Refused
from dropturk.base.files import storing
from dropturk.exports.card import card_of, readme
from dropturk.exports.contents import Contents
from dropturk.exports.models import Export, Holding
from ocr_bridge.formats import table
from ocr_bridge.formats.bundle import Bundle

Progress = Callable[[int, int], object]

SECONDS_BETWEEN_REPORTS = 1
DELETED = "The export was deleted while it was being built."


def build(export: Export, progress: Progress | None = None) -> None:
    if export.file:
        return  # Built by a worker that was cut off before it could say so.
    unbuilt = Export.objects.filter(pk=export.pk, file="")
    reported_at = 0.0

    def report(done: int, total: int) -> None:
        nonlocal reported_at
        if progress:
            progress(done, total)
        if time.monotonic() - reported_at > SECONDS_BETWEEN_REPORTS:
            reported_at = time.monotonic()
            if not unbuilt.update(done=done, total=total):
                raise Refused(DELETED)

    with tempfile.TemporaryFile() as file:
        with Bundle(file) as bundle:
            contents = Contents(export, bundle, report)
            card = write(export, contents, bundle)
        size = file.tell()
        file.seek(0)
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        facts = {"size": size, "sha256": sha256, "card": card, "privacy": card["privacy"]}
        with storing(export.file, File(file)):
            if not unbuilt.update(file=export.file.name, **facts):
                raise Refused(DELETED)
            # What gave nothing can be withdrawn without taking the export with it.
            export.holdings.all().delete()
            held = (Holding(export=export, document_id=pk) for pk in contents.tally.documents)
            Holding.objects.bulk_create(held)


def write(export: Export, contents: Contents, bundle: Bundle) -> dict[str, Any]:
    layout = export.layout
    if layout.crops:
        layout.crops(contents.crops(), bundle)
    if layout.pages:
        layout.pages(contents.pages(), bundle)
    if layout.answers:
        layout.answers(contents.answers(), bundle)
    card = card_of(export, contents.tally)
    if not contents.tally.documents:
        reasons = [f"Left out: {count:,} {reason}." for reason, count in card["left_out"].items()]
        kind = "answers" if layout.answers else "labels"
        raise Refused(" ".join([f"There are no {kind} to export.", *reasons]))
    if contents.sources:
        header = ("image", "document", "page")
        bundle.open("sources.csv").writelines(table.csv_chunks(header, contents.sources))
    bundle.add("README.md", readme(export, card).encode())
    bundle.add(
        "card.json", json.dumps(card, indent=2, ensure_ascii=False, sort_keys=True).encode() + b"\n"
    )
    return card
