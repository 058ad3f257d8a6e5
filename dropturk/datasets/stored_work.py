"""What exports and label imports share: each is background work that owns one stored file."""

import time
from collections.abc import Callable, Iterable
from typing import TypeVar

from dropturk.base.errors import Refused
from dropturk.base.files import erase_files
from dropturk.base.work import Status, Work, perform

Stored = TypeVar("Stored", bound=Work)


def finish_here(row: Stored, work: Callable[[Stored], object]) -> Stored:
    """Do the work in this process, or wait for a worker that took it first."""
    model = type(row)
    while True:
        perform(model, row.pk, work)
        if not (latest := model._default_manager.filter(pk=row.pk).first()):
            raise Refused(f"The {model._meta.verbose_name} was deleted while it was under way.")
        if latest.status == Status.DONE:
            return latest
        if latest.is_finished:
            erase([latest])
            raise Refused(latest.message)
        time.sleep(0.5)


def erase(rows: Iterable[Work]) -> None:
    for row in rows:
        erase_files([row.file.name])  # type: ignore[attr-defined]
        row.delete()
