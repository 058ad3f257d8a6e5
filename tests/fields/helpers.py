"""Generated forms as pages of a data set, and the people who label their fields."""

import hashlib
import io

import msgspec
from django.core.files.base import ContentFile
from django.utils import timezone

from benchmarks.field_forms import SCHEMA, form
from dropturk.accounts.models import Role
from dropturk.base.work import Status
from dropturk.datasets.crops import crops_of
from dropturk.datasets.models import Crop, Document, Page, Split
from dropturk.field_models.models import FieldModel
from dropturk.fields.models import FieldRun
from dropturk.jobs import field_labels
from dropturk.jobs.actions import create_job
from dropturk.jobs.actions.templating import create_template
from dropturk.jobs.answers import submit
from dropturk.jobs.dispatch import lease
from dropturk.jobs.kinds.protocol import Reply
from dropturk.registry.serving import live_model
from tests.factories import make_pool, make_user, serial


def lab_template(manager, schema=SCHEMA):
    design = {"schema": msgspec.to_builtins(schema), "shows_suggestion": True}
    return create_template(manager, f"Lab reports {next(serial)}", "fields", **design)


def png_of(number):
    png = io.BytesIO()
    form(number)[0].save(png, "PNG", compress_level=1)
    return png.getvalue()


def add_form(dataset, number, split=Split.TRAIN, *, drawn=False):
    """The page, which was read without a mistake, and its values."""
    _, read, values = form(number)
    image = png_of(number) if drawn else b"\x89PNG\r\n\x1a\n%d" % number
    sha256 = hashlib.sha256(image).hexdigest()
    document = Document.objects.create(
        dataset=dataset,
        uploader=dataset.staff.first(),
        name=f"{number:03}.png",
        file=ContentFile(b"", "form.png"),
        sha256=sha256,
        page_count=1,
        status=Status.DONE,
        due_at=None,
    )
    size = {"width": read.width, "height": read.height}
    page = Page.objects.create(
        document=document,
        number=1,
        image=ContentFile(image, "page.png"),
        sha256=sha256,
        split=split,
        **size,
    )
    Crop.objects.bulk_create(crops_of(page, read.words, live_model()))
    return page, values


def start(manager, dataset, template, people=3, **settings):
    workers = [make_user(Role.ANNOTATOR) for _ in range(people)]
    pool = make_pool(*workers, pay_per_answer=1)
    return create_job(manager, dataset, template, pool, name="Fields", **settings), workers


def answer(worker, job, values, item=None, revision=0):
    """Returns the item that was answered, and the receipt."""
    item = item or lease(worker, job, 1).items[0]
    detail = {"values": field_labels.stored(values)}
    reply = Reply(item["lease"], detail=detail, milliseconds=9000, revision=revision)
    return item, submit(worker, job, [reply], timezone.now())[0]


def label_of(template, page):
    return field_labels.labels_of(template, [page.pk]).get(page.pk)


def changed(values, field, text):
    """With the field's first value retyped, or with no text left out."""
    first = next(value for value in values if value.field == field)
    retyped = (msgspec.structs.replace(v, text=text) if v is first else v for v in values)
    return [value for value in retyped if value.text]


def finished_field_run(owner, template, dataset, document=None):
    model = FieldModel.objects.create(
        name="Field model",
        template_name=template.name,
        archive=ContentFile(b"weights", "model.zip"),
        privacy=dataset.privacy,
    )
    run = FieldRun.objects.create(
        owner=owner,
        template=template,
        privacy=dataset.privacy,
        model=model,
        status=Status.DONE,
        due_at=None,
    )
    run.datasets.add(dataset)
    run.documents.set([document] if document else [])
    return run
