from collections.abc import Iterable
from dataclasses import dataclass, replace

import msgspec
from django.db import models
from django.db.models import Count, Exists, OuterRef, Q
from django.utils import timezone

from dropturk.accounts.models import Pool, User
from dropturk.base.files import generated_name
from dropturk.base.work import UNFINISHED, Status, Work
from dropturk.datasets.models import Dataset, Document
from dropturk.field_models.models import FieldModel
from dropturk.jobs.models import Job, Template
from dropturk.registry.models import OcrModel
from ocr_bridge.page import Box, Page, Table, Word

# Below this confidence a word is marked in the viewer and, if donated, shown to people.
DOUBTFUL = 0.8


class ScanBatchQuerySet(models.QuerySet["ScanBatch"]):
    def visible_to(self, user: User) -> "ScanBatchQuerySet":
        return self.filter(owner=user)

    def with_progress(self) -> "ScanBatchQuerySet":
        unpacking = ScanZip.objects.filter(batch=OuterRef("pk"), status__in=UNFINISHED)
        return self.annotate(
            scan_count=Count("scans"),
            done_count=Count("scans", filter=Q(scans__status=Status.DONE)),
            failed_count=Count("scans", filter=Q(scans__status=Status.FAILED)),
            is_unpacking=Exists(unpacking),
        )


class ScanBatch(models.Model):
    """The files of one upload, which are watched, downloaded and deleted together."""

    owner = models.ForeignKey(User, models.PROTECT, related_name="scan_batches")
    name = models.CharField(max_length=255)
    created_at = models.DateTimeField(default=timezone.now)

    objects = ScanBatchQuerySet.as_manager()

    # Set by `with_progress`.
    scan_count: int
    done_count: int
    failed_count: int
    is_unpacking: bool

    def __str__(self) -> str:
        return self.name

    @property
    def finished_count(self) -> int:
        return self.done_count + self.failed_count

    @property
    def is_finished(self) -> bool:
        return not self.is_unpacking and self.finished_count == self.scan_count


class ScanZip(Work):
    """A zip in a batch. Its work is to become scans, and its message says what was left out."""

    task_name = "dropturk.scans.tasks.unpack_zip"

    batch = models.ForeignKey(ScanBatch, models.CASCADE, related_name="zips")
    name = models.CharField(max_length=255)
    # Erased once it is unpacked, or a deleted scan would live on in it.
    file = models.FileField(upload_to=generated_name, blank=True)
    # What its scans are to be read with, if the owner chose.
    model = models.ForeignKey(OcrModel, models.SET_NULL, null=True, blank=True, related_name="+")
    # How many scans it has made, so that a worker who takes over adds none twice.
    unpacked = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return self.name


class ScanQuerySet(models.QuerySet["Scan"]):
    def visible_to(self, user: User) -> "ScanQuerySet":
        """No role opens somebody else's scan."""
        return self.filter(owner=user)

    def with_donated(self) -> "ScanQuerySet":
        return self.annotate(is_donated=Exists(Donation.objects.filter(scan=OuterRef("pk"))))


class Scan(Work):
    """A file that somebody wants to search. Its work is to be read and made into a PDF."""

    task_name = "dropturk.scans.tasks.read_scan"

    owner = models.ForeignKey(User, models.PROTECT, related_name="scans")
    batch = models.ForeignKey(
        ScanBatch, models.PROTECT, null=True, blank=True, related_name="scans"
    )
    # For a file from a zip, with the folders that it was in.
    name = models.CharField(max_length=255)
    file = models.FileField(upload_to=generated_name)
    # Chosen by the owner, or else when reading starts.
    model = models.ForeignKey(OcrModel, models.PROTECT, null=True, blank=True, related_name="+")
    page_count = models.PositiveIntegerField(default=0)
    pdf = models.FileField(upload_to=generated_name, blank=True)
    # The vendor, date, total and number, as the rules found them.
    fields = models.JSONField(default=dict)
    # The team's own fields, if it has any. With no model, the rules found their values.
    field_template = models.ForeignKey(Template, models.PROTECT, null=True, related_name="+")
    field_model = models.ForeignKey(FieldModel, models.PROTECT, null=True, related_name="+")
    field_values = models.JSONField(null=True, blank=True)
    # For each field that the owner has corrected or checked, all of its values.
    field_corrections = models.JSONField(null=True, blank=True)
    # Sentences on what the PDF lacks that the original has, such as a signature. Null until the
    # PDF is written, and where an earlier version wrote it: see `reading.renew_old_scans`.
    notes = models.JSONField(null=True, blank=True)

    objects = ScanQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["id"], condition=Q(notes__isnull=True), name="scans_to_renew")
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def donation(self) -> "Donation | None":
        return Donation.objects.filter(scan=self).first()

    def readings(self) -> list[Page]:
        return [page.reading for page in self.pages.order_by("number").defer("terms")]


@dataclass(frozen=True, slots=True)
class PageLayout:
    """What was found on a page beside its words."""

    tables: tuple[Table, ...] = ()
    unread: tuple[Box, ...] = ()


class ScanPage(models.Model):
    scan = models.ForeignKey(Scan, models.CASCADE, related_name="pages", db_index=False)
    number = models.PositiveIntegerField()
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    rotation = models.PositiveSmallIntegerField(default=0)
    image = models.FileField(upload_to=generated_name)
    # What the full-text index holds; see `search`.
    terms = models.TextField()
    # The model's reading. Over it, by position, lie the labels that came of a donation, and
    # over those the owner's own corrections.
    words = models.JSONField()
    labels = models.JSONField(default=dict)
    corrections = models.JSONField(default=dict)
    # Columns added to this table must be nullable, or SQLite rebuilds it and drops the triggers
    # that keep the full-text index.
    layout = models.JSONField(null=True, blank=True)
    # The positions of the words that the uploaded PDF shows as real text. No download could take
    # a correction to one of those.
    typeset = models.JSONField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["scan", "number"], name="one_scan_page_of_a_number")
        ]

    def __str__(self) -> str:
        return f"Page {self.number} of scan {self.scan_id}"

    @property
    def model_words(self) -> list[Word]:
        return msgspec.convert(self.words, list[Word])

    @property
    def edits(self) -> dict[str, str]:
        typeset = set(map(str, self.typeset or ()))
        labels = {
            position: text for position, text in self.labels.items() if position not in typeset
        }
        return labels | self.corrections

    def corrected(self, texts: Iterable[str]) -> dict[int, str]:
        """What the model's texts now say, by position. One corrected to nothing was never there."""
        edits = self.edits
        return {n: text for n, read in enumerate(texts) if (text := edits.get(str(n), read))}

    @property
    def all_words(self) -> list[Word]:
        """The words as they now read, by position. One that was removed has no text."""
        edits = self.edits
        return [
            replace(word, text=edits[str(n)], confidence=1.0) if str(n) in edits else word
            for n, word in enumerate(self.model_words)
        ]

    @property
    def corrected_words(self) -> dict[int, Word]:
        return {n: word for n, word in enumerate(self.all_words) if word.text}

    @property
    def removed_words(self) -> dict[int, Word]:
        """The model's reading of each word that the owner emptied or others found blank."""
        if not (removed := sorted(int(n) for n, text in self.edits.items() if not text)):
            return {}
        words = self.model_words
        return {n: words[n] for n in removed}

    @property
    def found_layout(self) -> PageLayout:
        return msgspec.convert(self.layout or {}, PageLayout)

    @property
    def reading(self) -> Page:
        return self.page_with(self.corrected_words.values())

    def page_with(self, words: Iterable[Word]) -> Page:
        found = self.found_layout
        size = self.width, self.height
        return Page(*size, tuple(words), self.rotation, self.number, found.tables, found.unread)


class DonationProgramme(models.Model):
    """Where donated scans go. Until a manager opens it, nobody can donate."""

    dataset = models.OneToOneField(Dataset, models.PROTECT, related_name="+")
    manager = models.ForeignKey(User, models.PROTECT, related_name="+")
    pool = models.ForeignKey(Pool, models.PROTECT, related_name="+")
    # The standing job, from the first donation on.
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    # Labels up to this time have gone back into their scans.
    returned_until = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Donations to {self.dataset}"


class Donation(Work):
    """An owner's consent for one scan. Its work is to copy the words into the standing job."""

    task_name = "dropturk.scans.tasks.copy_donation"

    scan = models.OneToOneField(Scan, models.PROTECT, related_name="+")
    document = models.OneToOneField(Document, models.CASCADE, related_name="donation")
    consent = models.TextField()

    def __str__(self) -> str:
        return f"Donation of scan {self.scan_id}"
