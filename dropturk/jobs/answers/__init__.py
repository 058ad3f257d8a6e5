"""Taking answers in."""

from dropturk.jobs.answers.submitting import Receipt, submit

__all__ = ["Receipt", "submit"]
