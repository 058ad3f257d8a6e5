from django.db import models

from dropturk.base.work import Work


class Erasure(Work):
    """Stored files that no row refers to any more."""

    task_name = "dropturk.base.tasks.erase"

    names = models.JSONField()

    def __str__(self) -> str:
        return f"Erasure {self.pk}"
