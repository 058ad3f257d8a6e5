"""What limits how much of a data set people get to see."""

from django.db import models

from dropturk.accounts.models import User
from dropturk.datasets.models import Crop
from dropturk.quality.sensitive import Detail


class HoldQuerySet(models.QuerySet["Hold"]):
    def in_force(self) -> "HoldQuerySet":
        return self.filter(is_released=False, crop__is_retired=False)


class Hold(models.Model):
    """A word that no outside crowd sees, in any job or role, until a manager releases it."""

    crop = models.OneToOneField(Crop, models.CASCADE, primary_key=True, related_name="hold")
    looks_like = models.CharField(max_length=12, choices=Detail)
    is_released = models.BooleanField(default=False)

    objects = HoldQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Hold on crop {self.pk}"


class Allowance(models.Model):
    """A person's allowance of confidential words, kept as the time at which it is full again."""

    worker = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="+")
    full_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Allowance of worker {self.pk}"
