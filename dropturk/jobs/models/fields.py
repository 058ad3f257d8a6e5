from django.db import models
from django.utils import timezone

from dropturk.datasets.models import Origin, Page
from dropturk.jobs.models.decisions import Decision
from dropturk.jobs.models.templates import Template


class FieldDecision(models.Model):
    """All the values on a page, on one party's word: a reviewer, an imported file or a donor.

    Like an answer it is a fact. A correction adds another, so taking that one back uncovers what
    stood before. A donor's values overrule nobody: see `jobs.field_labels`.
    """

    page = models.ForeignKey(Page, models.CASCADE, related_name="field_decisions")
    template = models.ForeignKey(Template, models.PROTECT, related_name="+", db_index=False)
    # A list of `ocr_bridge.fields.schema.Value`.
    values = models.JSONField()
    origin = models.CharField(max_length=10, choices=Origin)
    is_gold = models.BooleanField(default=False)
    # The words of a donated page, which has crops only for the doubtful ones.
    words = models.JSONField(null=True)
    decided_at = models.DateTimeField(default=timezone.now)

    class Meta:
        # With an index on the template alone, SQLite reads all its decisions for each page.
        indexes = [models.Index(fields=["template", "page"], name="decisions_by_template")]

    def __str__(self) -> str:
        return f"Field decision {self.pk}"

    @property
    def is_trusted(self) -> bool:
        return self.origin in Decision.TRUSTED_ORIGINS
