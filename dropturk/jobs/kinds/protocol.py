from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol
from uuid import UUID

from django.db.models import QuerySet

from dropturk.datasets.models import Document
from dropturk.jobs.models import Job, Lease, Task, Template


@dataclass(frozen=True, slots=True)
class Reply:
    """An answer as it arrives. A higher revision of the same lease is an undo."""

    lease: UUID
    text: str = ""
    flag: str = ""
    detail: dict[str, Any] | None = None
    milliseconds: int = 0
    revision: int = 0


class Kind(Protocol):
    def tasks_for(self, job: Job, documents: QuerySet[Document]) -> list[Task]:
        """Unsaved tasks for what in these documents still needs asking."""

    def suggest(self, job: Job, leases: Sequence[Lease]) -> None:
        """Fill in `suggestion` and `is_planted` on leases that are about to be saved."""

    def present(self, job: Job, leases: Sequence[Lease]) -> list[dict[str, Any]]:
        """What the browser needs to show each lease, pixels inline."""

    def clean(self, template: Template, reply: Reply) -> Reply:
        """The reply as it will be stored. Raises `Refused` if the template does not allow it."""
