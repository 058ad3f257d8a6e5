"""A data set's field labels as a zip, with the pages that they are on."""

import json
import tempfile
import zipfile
from collections import defaultdict
from typing import Any

import msgspec
from django.http import FileResponse

from dropturk.accounts.models import User
from dropturk.audit.actions import record, record_seen
from dropturk.base.errors import Refused
from dropturk.datasets.actions import require_given
from dropturk.datasets.models import BROWSING_ROLES, Dataset, Page
from dropturk.fields import audited, examples
from dropturk.jobs import field_labels
from dropturk.jobs.models import Template
from ocr_bridge import imaging
from ocr_bridge.fields import labelstudio

FORMATS = {"json": "For ocr-bridge learn-fields", "labelstudio": "For Label Studio"}


def stem_of(page: Page) -> str:
    """Named for its pixels, so that an import finds the page in any data set that has it."""
    return f"page-{page.sha256[:16]}"


def export_labels(actor: User, template: Template, dataset: Dataset, form: str) -> FileResponse:
    """Nothing is kept on the server, so a withdrawn document lives on in no file here."""
    actor.require(*BROWSING_ROLES)
    require_given(actor, dataset)
    if form not in FORMATS:
        raise Refused(f"The format must be one of: {', '.join(FORMATS)}.")
    if not (pages := examples.labelled(actor, template, [dataset])).exists():
        raise Refused("No page that you may see has labels for these fields.")
    file = tempfile.TemporaryFile()  # noqa: SIM115  The response closes it.
    by_split: dict[str, dict[str, Any]] = defaultdict(dict)
    tasks, documents = [], set()
    with zipfile.ZipFile(file, "w") as archive:
        for page, label in examples.with_labels(template, pages):
            with page.image.open("rb") as stored:
                image = stored.read()
            name = f"{stem_of(page)}.{imaging.media_type(image).rpartition('/')[2]}"
            if name in by_split[page.split]:  # The same page is in two documents.
                continue
            path = f"{page.split}/{name}"
            archive.writestr(path, image)
            by_split[page.split][name] = field_labels.stored(label.values)
            tasks.append(labelstudio.task(path, (page.width, page.height), label.values))
            documents.add(page.document_id)
        if form == "labelstudio":
            archive.writestr("tasks.json", json.dumps(tasks))
            archive.writestr("config.xml", labelstudio.config(template.field_schema))
        else:
            archive.writestr("schema.json", msgspec.json.encode(template.field_schema))
            for split, labels in by_split.items():
                archive.writestr(f"{split}-fields.json", json.dumps(labels, ensure_ascii=False))
    record(actor, audited.EXPORTED_LABELS, dataset, template=template.pk, pages=len(tasks))
    record_seen(actor, documents, "exported")
    file.seek(0)
    name = f"fields-{dataset.pk}-{form}-{dataset.privacy}.zip"
    return FileResponse(file, as_attachment=True, filename=name)
