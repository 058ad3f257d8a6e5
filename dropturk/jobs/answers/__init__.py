"""Taking answers in."""

from dropturk.jobs.answers.receipts import Receipt
from dropturk.jobs.answers.submitting import submit

__all__ = ["Receipt", "submit"]
