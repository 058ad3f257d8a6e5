from django.db import models
from django.db.models import Exists, OuterRef

from dropturk.accounts.models import User
from dropturk.base.files import generated_name
from dropturk.base.work import Work
from dropturk.datasets.models import Dataset, Document


class LabelImportQuerySet(models.QuerySet["LabelImport"]):
    def visible_to(self, user: User) -> "LabelImportQuerySet":
        """A person's own, for as long as they may see all that the preview shows."""
        shown = LabelImport.documents.through.objects.filter(labelimport=OuterRef("pk"))
        hidden = shown.exclude(document__in=Document.objects.visible_to(user))
        return self.filter(~Exists(hidden), owner=user, dataset__in=Dataset.objects.given_to(user))


class LabelImport(Work):
    """Uploaded label files. The work runs twice: for the preview, and again once confirmed."""

    task_name = "dropturk.label_import.tasks.import_labels"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="+")
    owner = models.ForeignKey(User, models.PROTECT, related_name="+")
    # All of the uploads, in one zip. It goes once they are applied.
    file = models.FileField(upload_to=generated_name, blank=True)
    options = models.JSONField(default=dict)
    is_confirmed = models.BooleanField(default=False)
    report = models.JSONField(default=dict)
    documents = models.ManyToManyField(Document, related_name="+")

    objects = LabelImportQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Label import {self.pk}"
