from django.db import models
from django.db.models import Q
from django.utils import timezone

from dropturk.datasets.models import Crop, Flag, Origin
from dropturk.jobs.models.tasks import Task
from dropturk.quality.tallies import ORDINARY_WORKER
from dropturk.registry.models import OcrModel


class Decision(models.Model):
    """What a crop says, on one party's word: a reviewer, an imported file or a page's typist.

    Like an answer it is a fact, from which the crop's label follows. A correction adds another,
    so taking that one back uncovers what stood before.
    """

    class Gold(models.TextChoices):
        NO = "", "Not gold"
        # A word that no worker could type would be no fair test of the others.
        IF_TYPED = "if_typed", "Gold if a worker typed the same"
        YES = "yes", "Gold"

    # What the typist of a page does not overrule. Only these can be gold.
    TRUSTED_ORIGINS = (Origin.REVIEWED, Origin.IMPORTED)

    crop = models.ForeignKey(Crop, models.CASCADE, related_name="decisions")
    # With neither text nor flag, a reviewer found no fault in a crop that is yet to be typed.
    text = models.TextField(blank=True)
    flag = models.CharField(max_length=12, choices=Flag, blank=True)
    origin = models.CharField(max_length=10, choices=Origin)
    # The crop's whole rotation, not a turn from how it lay, so that saying it twice is harmless.
    rotation = models.PositiveSmallIntegerField(default=0)
    # The crop was misoriented. Now that it is upright it gets no label, but is asked again.
    asks_again = models.BooleanField(default=False)
    script = models.CharField(max_length=4, blank=True)
    gold = models.CharField(max_length=8, choices=Gold, blank=True)
    # It overrules the crop's tasks up to this id. Any later one was asked because of it.
    last_task = models.BigIntegerField(default=0)
    # For a word on a typed page: the task whose answer it is part of.
    page_task = models.ForeignKey(
        Task, models.CASCADE, null=True, related_name="decisions", db_index=False
    )
    decided_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(
                fields=["page_task"], condition=Q(page_task__isnull=False), name="words_of_a_page"
            )
        ]

    def __str__(self) -> str:
        return f"Decision {self.pk}"

    @property
    def is_trusted(self) -> bool:
        return self.origin in self.TRUSTED_ORIGINS

    @property
    def confidence(self) -> float:
        """Nobody checks the typist of a page, so their word is worth an ordinary worker's."""
        return 1.0 if self.is_trusted else ORDINARY_WORKER

    @property
    def gives_label(self) -> bool:
        return bool(self.text or self.flag) and not self.asks_again


class OriginalCrop(models.Model):
    """A rotated crop as it was cut, so that the rotation can be undone without loss."""

    crop = models.OneToOneField(Crop, models.CASCADE, primary_key=True, related_name="original")
    image = models.BinaryField()
    reading = models.TextField(blank=True)
    confidence = models.FloatField(default=0)
    read_by = models.ForeignKey(
        OcrModel, models.PROTECT, null=True, related_name="+", db_index=False
    )

    def __str__(self) -> str:
        return f"Crop {self.pk} before rotation"
