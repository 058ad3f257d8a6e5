from functools import cached_property

import msgspec
from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from dropturk.accounts.models import User
from dropturk.accounts.privacy import Privacy, cleared_classes
from dropturk.datasets.models import Flag
from ocr_bridge.fields.schema import Schema


class TemplateQuerySet(models.QuerySet["Template"]):
    def newest(self) -> "TemplateQuerySet":
        later = Template.objects.filter(name=OuterRef("name"), version__gt=OuterRef("version"))
        return self.filter(~Exists(later))


class Template(models.Model):
    """One version of a reusable task design. An edit adds a version; running jobs keep theirs."""

    name = models.CharField(max_length=100)
    version = models.PositiveIntegerField(default=1)
    # A key of `jobs.kinds.KINDS`.
    kind = models.CharField(max_length=20, default="transcribe")
    # In Markdown.
    instructions = models.TextField(blank=True)
    flags = models.JSONField(default=list, blank=True)
    allowed_characters = models.CharField(max_length=500, blank=True)
    pattern = models.CharField(max_length=200, blank=True)
    # For a kind that asks for values: its fields, as `field_schema` reads them.
    schema = models.JSONField(null=True, blank=True)
    shows_suggestion = models.BooleanField(default=False)
    shows_context = models.BooleanField(default=False)
    # The crops come in reading order, each beside its whole page. See `Job.shows_page`.
    shows_page = models.BooleanField(default=False)
    # Characters that get a key in the workbench, with spaces between them.
    palette = models.CharField(max_length=200, blank=True)
    # What the workbench calls the non-English flag, in a job whose language is not English.
    non_english_label = models.CharField(max_length=60, blank=True)
    # No longer offered for new jobs.
    is_archived = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    objects = TemplateQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["name", "version"], name="one_template_of_a_version")
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def flag_labels(self) -> dict[str, str]:
        labels = dict(Flag.choices)
        return labels | {Flag.NON_ENGLISH.value: self.non_english_label or Flag.NON_ENGLISH.label}

    @cached_property
    def field_schema(self) -> Schema:
        return msgspec.convert(self.schema, Schema)


class ExampleQuerySet(models.QuerySet["Example"]):
    def public(self) -> "ExampleQuerySet":
        return self.filter(privacy=Privacy.PUBLIC)

    def visible_to(self, user: User) -> "ExampleQuerySet":
        """As with a document, its uploader needs no NDA, unless theirs has been revoked."""
        own = Q(uploader=user, uploader__is_barred_from_nda=False)
        return self.filter(own | Q(privacy__in=cleared_classes(user)))


class Example(models.Model):
    """A picture shown with the instructions."""

    template = models.ForeignKey(Template, models.CASCADE, related_name="examples")
    image = models.BinaryField()
    caption = models.CharField(max_length=200, blank=True)
    privacy = models.CharField(max_length=12, choices=Privacy, default=Privacy.CONFIDENTIAL)
    uploader = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    objects = ExampleQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Example {self.pk}"
