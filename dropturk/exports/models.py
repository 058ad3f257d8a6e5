import msgspec
from django.db import models
from django.db.models import Exists, OuterRef, Q

from dropturk.accounts.models import User
from dropturk.accounts.privacy import Privacy, cleared_classes, strictest
from dropturk.base.files import generated_name
from dropturk.base.work import Work
from dropturk.datasets.models import Dataset, Document
from dropturk.exports.filters import Filters
from ocr_bridge.formats.writers import FORMATS, Format


class ExportQuerySet(models.QuerySet["Export"]):
    def visible_to(self, user: User) -> "ExportQuerySet":
        """Those of which this person may see every document, under both its old and new class."""
        held = Holding.objects.filter(export=OuterRef("pk"))
        hidden = held.exclude(document__in=Document.objects.visible_to(user))
        not_given = held.exclude(document__dataset__in=Dataset.objects.given_to(user))
        all_their_own = ~Exists(held.exclude(document__in=Document.objects.own_uploads(user)))
        cleared = Q(privacy__in=cleared_classes(user)) | all_their_own
        return self.filter(cleared, ~Exists(hidden), ~Exists(not_given))


class Export(Work):
    """A named snapshot of labels in one format. Once built, its file never changes."""

    task_name = "dropturk.exports.tasks.build_export"

    name = models.CharField(max_length=100)
    owner = models.ForeignKey(User, models.PROTECT, related_name="+")
    datasets = models.ManyToManyField(Dataset, related_name="exports")
    documents = models.ManyToManyField(Document, through="Holding", related_name="exports")
    # The strictest class among its data sets when it was made.
    privacy = models.CharField(max_length=12, choices=Privacy, default=Privacy.CONFIDENTIAL)
    # A key of `ocr_bridge.formats.writers.FORMATS`.
    format = models.CharField(max_length=20)
    options = models.JSONField(default=dict)
    done = models.PositiveBigIntegerField(default=0)
    total = models.PositiveBigIntegerField(default=0)
    file = models.FileField(upload_to=generated_name, blank=True)
    size = models.PositiveBigIntegerField(default=0)
    sha256 = models.CharField(max_length=64, blank=True)
    card = models.JSONField(default=dict)

    objects = ExportQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    @property
    def layout(self) -> Format:
        return FORMATS[self.format]

    @property
    def filters(self) -> Filters:
        return msgspec.convert(self.options, Filters)

    @property
    def current_privacy(self) -> Privacy:
        """A data set that becomes stricter takes its exports with it. One that loosens does not."""
        return strictest([self.privacy, *(dataset.privacy for dataset in self.datasets.all())])


class Holding(models.Model):
    """A document that is inside an export, and so cannot be erased while the export stands."""

    export = models.ForeignKey(Export, models.CASCADE, related_name="holdings")
    document = models.ForeignKey(Document, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return f"Document {self.document_id} in export {self.export_id}"
