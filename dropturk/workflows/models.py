from django.db import models

from dropturk.base.work import Work


class Scrub(Work):
    """Rows have been erased, and SQLite's files may still hold old copies of their bytes."""

    task_name = "dropturk.workflows.tasks.scrub"

    # A scan was among them, whose words stay in the full-text index until that is written anew.
    of_index = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"Scrub {self.pk}"
