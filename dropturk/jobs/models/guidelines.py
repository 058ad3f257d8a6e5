from django.db import models
from django.utils import timezone

from dropturk.accounts.models import User
from dropturk.datasets.models import Crop, Document
from dropturk.jobs.models.jobs import Job


class Guidelines(models.Model):
    """One revision of a job's instructions. Version 1 is its template's, and has no row."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="revisions", db_index=False)
    version = models.PositiveIntegerField()
    # In Markdown.
    instructions = models.TextField(blank=True)
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "guidelines"
        constraints = [
            models.UniqueConstraint(fields=["job", "version"], name="one_revision_of_a_version")
        ]

    def __str__(self) -> str:
        return f"Version {self.version} of job {self.job_id}'s guidelines"


class JobExampleQuerySet(models.QuerySet["JobExample"]):
    def visible_to(self, user: User) -> "JobExampleQuerySet":
        """To a manager. What workers are shown is decided with their tasks."""
        documents = Document.objects.visible_to(user)
        return self.filter(job__in=Job.objects.visible_to(user), crop__document__in=documents)


class JobExample(models.Model):
    """One of a job's own words, shown with its instructions. It is erased with its document."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="examples")
    crop = models.ForeignKey(Crop, models.CASCADE, related_name="+")
    caption = models.TextField()
    # The version of the guidelines that first showed it.
    version = models.PositiveIntegerField()

    objects = JobExampleQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Example {self.pk} of job {self.job_id}"
