"""Making and changing task templates. A saved version never changes, so its jobs don't either."""

import io
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import msgspec
from django.core.files import File
from django.db import transaction
from django.db.models import OuterRef, QuerySet, Subquery
from PIL import Image

from dropturk.accounts.models import Role, User
from dropturk.accounts.privacy import Privacy, barrier
from dropturk.audit.actions import record
from dropturk.base.errors import Refused
from dropturk.base.files import local_copy
from dropturk.base.text import transcription
from dropturk.jobs import audited
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.kinds.palettes import clean_palette
from dropturk.jobs.kinds.patterns import compile_pattern
from dropturk.jobs.kinds.stock import STOCK, stock_template
from dropturk.jobs.models import Example, Job, Template
from ocr_bridge import pipeline
from ocr_bridge.errors import BadFile
from ocr_bridge.fields.schema import Schema

MAX_CHARACTERS = 500
MAX_EXAMPLES = 8
MAX_CAPTION = 200
EXAMPLE_SIZE = (640, 640)


def all_templates() -> QuerySet[Template]:
    """The newest version of each, the stock ones included."""
    stock_names = [name for name, _ in STOCK.values()]
    if Template.objects.filter(name__in=stock_names, version=1).count() < len(STOCK):
        for kind in STOCK:
            stock_template(kind)
    first_made = Template.objects.filter(name=OuterRef("name"), version=1).values("pk")
    return Template.objects.newest().order_by(Subquery(first_made))


def templates_on_offer() -> QuerySet[Template]:
    """Those that a new job can start from."""
    return all_templates().filter(is_archived=False)


@transaction.atomic
def create_template(
    actor: User, name: str, kind: str, examples: Sequence[Example] = (), **design: Any
) -> Template:
    actor.require(Role.MANAGER)
    name = " ".join(name.split())
    if not name.isprintable() or not 0 < len(name) <= 100:
        raise Refused("A template needs a name of up to 100 characters.")
    if all_templates().filter(name__iexact=name).exists():
        raise Refused(f"There is already a template named “{name}”.")
    if kind not in KINDS:
        raise Refused(f"The kind of task must be one of: {', '.join(KINDS)}.")
    return save_version(actor, Template(name=name, kind=kind), examples, design)


@transaction.atomic
def revise_template(
    actor: User, template: Template, examples: Sequence[Example] = (), **design: Any
) -> Template:
    """Save the next version, with exactly these examples and settings."""
    actor.require(Role.MANAGER)
    Template.objects.select_for_update().get(pk=template.pk)
    if not Template.objects.newest().contains(template):
        raise Refused("A newer version has been saved since. Make your changes to that one.")
    same = {"name": template.name, "kind": template.kind, "is_archived": template.is_archived}
    following = Template(version=template.version + 1, **same)
    return save_version(actor, following, examples, design)


def save_version(
    actor: User, template: Template, examples: Sequence[Example], design: dict[str, Any]
) -> Template:
    kind = KINDS[template.kind]
    template.instructions = design.get("instructions", "")
    template.flags = [flag for flag in kind.flags if flag in design.get("flags", ())]
    for setting in design.keys() & kind.settings:
        setattr(template, setting, design[setting])
    template.pattern = unicodedata.normalize("NFC", template.pattern)
    template.allowed_characters = spell_out(template.allowed_characters)
    template.palette = clean_palette(template.palette, template.allowed_characters)
    template.non_english_label = " ".join(design.get("non_english_label", "").split())
    compile_pattern(template.pattern)  # Refuses what it cannot compile.
    if kind.gives_values:
        template.schema = _checked_schema(template.schema)
    if not kind.gives_text and not template.flags:
        raise Refused("This kind of task needs at least one flag.")
    if len(examples) > MAX_EXAMPLES:
        raise Refused(f"A template may have at most {MAX_EXAMPLES} example images.")
    if any(len(example.caption) > MAX_CAPTION for example in examples):
        raise Refused(f"A caption may have at most {MAX_CAPTION} characters.")
    template.save()
    Example.objects.bulk_create(
        Example(
            template=template,
            image=example.image,
            caption=example.caption,
            privacy=example.privacy,
            uploader_id=example.uploader_id,
        )
        for example in examples
    )
    classes = [example.privacy for example in examples]
    record(actor, audited.SAVED_TEMPLATE, template, version=template.version, examples=classes)
    return template


def _checked_schema(given: object) -> object:
    try:
        schema = msgspec.convert(given, Schema)
    except msgspec.ValidationError as fault:
        raise Refused(f"Check the list of fields. {fault}") from None
    for name in (*schema.names, *schema.groups):
        if name != transcription(name):
            raise Refused(f"The name “{name}” has stray spaces.")
    return msgspec.to_builtins(schema)


def spell_out(characters: str) -> str:
    """Each character once, with ranges of letters or digits such as A-Z written out."""

    def between(found: re.Match[str]) -> str:
        first, last = found.groups()
        if first > last or unicodedata.category(first) != unicodedata.category(last):
            return found[0]
        return "".join(map(chr, range(ord(first), ord(last) + 1)))

    listed = re.sub(r"(\w)-(\w)", between, unicodedata.normalize("NFC", characters))
    # Sorted, so that a hyphen is never left between two letters to be read as a range next time.
    spelled = "".join(sorted({letter for letter in listed if not letter.isspace()}))
    if len(spelled) > MAX_CHARACTERS:
        raise Refused(f"List at most {MAX_CHARACTERS} characters, or use a pattern for more.")
    return spelled


@transaction.atomic
def archive_template(actor: User, template: Template, *, archived: bool = True) -> None:
    actor.require(Role.MANAGER)
    Template.objects.filter(name=template.name).update(is_archived=archived)
    record(actor, audited.ARCHIVED if archived else audited.RESTORED, template)


def examples_in(job: Job, worker: User) -> list[Example]:
    """The pictures that this person is shown with the job's instructions."""
    examples = job.template.examples
    if job.pool is None:
        return list(examples.visible_to(worker))
    # Whoever routes a job, or lets someone into its pool, is checked against its data set alone.
    # So a confidential picture goes only with confidential work that is still to be done.
    is_confidential_work = (
        job.dataset.privacy == Privacy.CONFIDENTIAL
        and job.progress.done < job.progress.tasks
        and not job.owner.is_barred_from_nda
    )
    return [
        example
        for example in examples.all()
        if (is_confidential_work or example.privacy != Privacy.CONFIDENTIAL)
        and not barrier(example.privacy, user=worker, pool=job.pool)
    ]


def example_from(
    actor: User, file: File, caption: str = "", privacy: str = Privacy.CONFIDENTIAL
) -> Example:
    """An unsaved example, encoded again in the jail: upright, small and without metadata."""
    with local_copy(file) as path:
        try:
            image = pipeline.clean_image(path)
        except BadFile as reason:
            raise Refused(f"{file.name}: {reason}") from None
    picture, small = Image.open(io.BytesIO(image)), io.BytesIO()
    picture.thumbnail(EXAMPLE_SIZE)
    picture.save(small, picture.format, quality=90)
    return Example(image=small.getvalue(), caption=caption, privacy=privacy, uploader=actor)
