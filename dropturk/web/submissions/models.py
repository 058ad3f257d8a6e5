from datetime import timedelta

from django.db import models
from django.utils import timezone

# A repeat within this time gets the first response again, which the browser may never have shown.
REPLAYED_FOR = timedelta(seconds=30)
# A later one is told that the form was sent already. Sessions last as long.
REMEMBERED_FOR = timedelta(weeks=2)


class Submission(models.Model):
    """A form that was sent. The row holds nothing that can be read without sending it again."""

    digest = models.CharField(max_length=64, primary_key=True)
    # Encrypted, since a response may hold a new API token, a session's key or private text.
    response = models.BinaryField(null=True)
    started_at = models.DateTimeField(default=timezone.now, db_index=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["finished_at"],
                condition=models.Q(response__isnull=False),
                name="stored_responses",
            )
        ]

    def __str__(self) -> str:
        return f"Submission at {self.started_at}"
