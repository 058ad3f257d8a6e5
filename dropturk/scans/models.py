from collections.abc import Iterable
from dataclasses import replace

import msgspec
from django.db import models
from django.utils import timezone

from dropturk.accounts.models import Pool, User
from dropturk.base.files import generated_name
from dropturk.base.work import Work
from dropturk.datasets.models import Dataset, Document
from dropturk.jobs.models import Job
from dropturk.registry.models import OcrModel
from ocr_bridge.page import Page, Word

# Below this confidence a word is marked in the viewer and, if donated, shown to people.
DOUBTFUL = 0.8


class ScanQuerySet(models.QuerySet["Scan"]):
    def visible_to(self, user: User) -> "ScanQuerySet":
        """No role opens somebody else's scan."""
        return self.filter(owner=user)


class Scan(Work):
    """A file that somebody wants to search. Its work is to be read and made into a PDF."""

    task_name = "dropturk.scans.tasks.read_scan"

    owner = models.ForeignKey(User, models.PROTECT, related_name="scans")
    name = models.CharField(max_length=255)
    file = models.FileField(upload_to=generated_name)
    # Chosen by the owner, or else when reading starts.
    model = models.ForeignKey(OcrModel, models.PROTECT, null=True, blank=True, related_name="+")
    page_count = models.PositiveIntegerField(default=0)
    pdf = models.FileField(upload_to=generated_name, blank=True)
    fields = models.JSONField(default=dict)

    objects = ScanQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    @property
    def donation(self) -> "Donation | None":
        return Donation.objects.filter(scan=self).first()

    def readings(self) -> list[Page]:
        return [page.reading for page in self.pages.order_by("number").defer("terms")]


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
        return self.labels | self.corrections

    def corrected(self, texts: Iterable[str]) -> dict[int, str]:
        """What the model's texts now say, by position. One corrected to nothing was never there."""
        edits = self.edits
        return {n: text for n, read in enumerate(texts) if (text := edits.get(str(n), read))}

    @property
    def corrected_words(self) -> dict[int, Word]:
        words, edits = self.model_words, self.edits
        return {
            n: replace(words[n], text=text, confidence=1.0) if str(n) in edits else words[n]
            for n, text in self.corrected(word.text for word in words).items()
        }

    @property
    def reading(self) -> Page:
        words = tuple(self.corrected_words.values())
        return Page(self.width, self.height, words, self.rotation, self.number)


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
