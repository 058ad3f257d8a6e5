"""Field labels from a file: `learn-fields`' own, or Label Studio's. All of it goes in, or none."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from django.core.files import File
from django.db import transaction
from msgspec import structs

from dropturk.accounts.models import Role, User
from dropturk.audit.actions import record
from dropturk.base.errors import Refused
from dropturk.base.text import filed_transcription
from dropturk.datasets.actions import require_given
from dropturk.datasets.models import BROWSING_ROLES, Dataset, Document, Origin, Page
from dropturk.fields import audited, examples
from dropturk.fields.exporting import stem_of
from dropturk.jobs import field_labels
from dropturk.jobs.models import FieldDecision, Template
from dropturk.jobs.outcomes import lock_outcomes, record_field_decisions
from ocr_bridge.errors import BadFile
from ocr_bridge.fields import labelstudio
from ocr_bridge.fields.alignment import placed, text_under
from ocr_bridge.fields.labels import parse_labels, upright
from ocr_bridge.fields.schema import Value
from ocr_bridge.formats.names import ImageIndex
from ocr_bridge.page import Page as ReadPage

MAX_BYTES = 20 * 2**20


@dataclass
class Report:
    labelled: int = 0
    unchanged: int = 0
    # Pages that a reviewer has decided keep that label.
    reviewed: int = 0
    # Why each file in the labels was left out.
    unmatched: list[str] = field(default_factory=list)


def import_labels(
    actor: User, template: Template, dataset: Dataset, file: File, *, as_gold: bool = False
) -> Report:
    actor.require(*((Role.MANAGER,) if as_gold else BROWSING_ROLES))
    require_given(actor, dataset)
    report = Report()
    given: dict = {}
    index = _index(actor, dataset)
    for name, longer_side, values in _parse(file):
        try:
            pages = index.find(name)
        except BadFile as reason:
            report.unmatched.append(str(reason))
            continue
        try:
            given |= _by_page(template, pages, values, longer_side)
        except Refused as reason:
            raise Refused(f"{name}: {reason}") from None
    if not given:
        why = f": {report.unmatched[0]}" if report.unmatched else ""
        raise Refused(f"Nothing in this file fits a document of {dataset}{why}.")
    _store(actor, template, dataset, given, as_gold, report)
    return report


def _parse(file: File) -> Iterator[tuple[str, float | None, list[Value]]]:
    """Each image's name, its longer side if the file gives that, and its values."""
    if file.size > MAX_BYTES:
        raise Refused(f"A file of field labels may be up to {MAX_BYTES // 2**20} MB.")
    try:
        text, where = file.read().decode("utf-8-sig"), file.name or "The file"
        if text.lstrip().startswith("["):
            yield from labelstudio.read(text, where)
        else:
            yield from ((name, None, own) for name, own in parse_labels(text, where).items())
    except UnicodeDecodeError:
        raise Refused("Choose a JSON file that is saved as UTF-8. Unpack a zip first.") from None
    except BadFile as reason:
        raise Refused(str(reason)) from None


def _index(actor: User, dataset: Dataset) -> ImageIndex[list[Page]]:
    """A document is known by its name, and each of its pages by the name that an export gives."""
    by_document, by_stem = defaultdict(list), {}
    for page in examples.visible_pages(actor, [dataset]).select_related("document"):
        by_document[page.document].append(page)
        by_stem[stem_of(page)] = [page]
    named = [(document.name, pages) for document, pages in by_document.items()]
    taken = {name.rpartition("/")[2].rpartition(".")[0] for name, _ in named}
    return ImageIndex([*named, *((stem, p) for stem, p in by_stem.items() if stem not in taken)])


def _by_page(
    template: Template, pages: Sequence[Page], values: Sequence[Value], longer_side: float | None
) -> dict[Page, list[Value]]:
    """Every page of a document gets a label, since one that has no values is labelled too."""
    pages = sorted(pages, key=lambda page: page.number)
    if beyond := [value.page for value in values if value.page > len(pages)]:
        raise Refused(f"It has no page {beyond[0]}.")
    # Loading a page's words takes most of the time, and only some labels need them.
    needs_words = len(pages) > 1 or pages[0].rotation or not all(value.text for value in values)
    reads = [
        replace(
            field_labels.read_page(page) if needs_words else ReadPage(page.width, page.height, ()),
            number=number,
            rotation=page.rotation,
        )
        for number, page in enumerate(pages, 1)
    ]
    if longer_side:
        scale = max(reads[0].width, reads[0].height) / longer_side
        values = [_scaled(value, scale) for value in values]
    values = [_with_text(value, reads[value.page - 1]) for value in upright(values, reads)]
    values = [structs.replace(value, text=filed_transcription(value.text)) for value in values]
    if len(pages) > 1:  # Only its text can tell which page a value without a box is on.
        values = placed(values, reads)
    return {
        page: field_labels.checked(
            template.field_schema,
            [v for v in values if v.page == number],
            (page.width, page.height),
        )
        for number, page in enumerate(pages, 1)
    }


def _scaled(value: Value, scale: float) -> Value:
    return structs.replace(value, box=value.box and tuple(round(x * scale) for x in value.box))


def _with_text(value: Value, page: ReadPage) -> Value:
    """A region that was labelled but not transcribed says what was read under it."""
    if value.text or not value.box:
        return value
    return structs.replace(value, text=text_under(value.box, page))


@transaction.atomic
def _store(
    actor: User,
    template: Template,
    dataset: Dataset,
    given: dict[Page, list[Value]],
    as_gold: bool,
    report: Report,
) -> None:
    lock_outcomes(dataset.pk)
    current = set(Document.objects.current().filter(dataset=dataset).values_list("pk", flat=True))
    if any(page.document_id not in current for page in given):
        raise Refused("A document was withdrawn meanwhile. Import the file again.")
    known = field_labels.standing_decisions(template).filter(page__document__dataset=dataset)
    standing, decisions = {decision.page_id: decision for decision in known}, []
    for page, values in given.items():
        old, stored = standing.get(page.pk), field_labels.stored(values)
        if old and old.values == stored and old.is_gold >= as_gold:
            report.unchanged += 1
        elif old and old.origin == Origin.REVIEWED:
            report.reviewed += 1
        else:
            about = {"page": page, "template": template, "origin": Origin.IMPORTED}
            is_gold = as_gold or bool(old and old.is_gold)
            decisions.append(FieldDecision(values=stored, is_gold=is_gold, **about))
    report.labelled = len(decisions)
    if decisions:
        record_field_decisions(dataset.pk, decisions)
        record(actor, audited.IMPORTED_LABELS, dataset, template=template.pk, pages=len(decisions))
