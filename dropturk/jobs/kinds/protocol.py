from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any
from uuid import UUID

import msgspec

from dropturk.accounts.models import Script
from dropturk.datasets.models import Dataset, Flag
from dropturk.jobs.models import Answer, Job, Lease, Template

# What the browser is given for one lease. It names no file, crop or document.
Item = dict[str, Any]

SCRIPTS = dict(Script.choices)


@dataclass(frozen=True, slots=True)
class Reply:
    """An answer as it arrives. A higher revision of the same lease is an undo."""

    lease: UUID
    text: str = ""
    flag: str = ""
    detail: dict[str, Any] | None = None
    milliseconds: int = 0
    revision: int = 0
    # The version of the guidelines that was on screen. 0 stands for the current one.
    guidelines: Annotated[int, msgspec.Meta(ge=0)] = 0


class Kind(ABC):
    label: str
    summary: str
    # What one task is called when they are counted.
    unit = "word"
    # How many tasks share a screen, and how many the browser keeps in hand.
    screen = 1
    hand = 20
    # The flags and the other settings that a template of this kind can choose.
    flags: Sequence[str] = Flag.values
    settings: Sequence[str] = ()
    # Without text, an answer is a flag, or empty for "nothing is wrong".
    gives_text = True
    # A task is about a whole page, not about one crop.
    is_about_pages = False
    # An answer is the values of the template's fields, which are agreed one by one.
    gives_values = False
    # Without a vote, one answer closes the task.
    is_voted = True
    # Time on one task beyond this is taken for a break, and is not paid.
    most_milliseconds = 60_000

    def unit_in(self, dataset: Dataset) -> str:
        return dataset.noun if self.unit == "word" else self.unit

    def unused_part(self, answer: Answer) -> str:
        """What to tell the worker, if some of an answer that counts will have no effect."""
        return ""

    def suggests(self, template: Template) -> bool:
        """Whether a word comes with the model's reading, which a test may make wrong."""
        return False

    @abstractmethod
    def suggest(self, job: Job, leases: Sequence[Lease]) -> None:
        """Fill in `suggestion` on leases that are about to be saved."""

    @abstractmethod
    def present(self, job: Job, leases: Sequence[Lease]) -> list[Item]:
        """What the browser needs to show each lease, pixels inline."""

    @abstractmethod
    def samples(self, template: Template) -> list[Item]:
        """Made-up items, without leases, for a preview of the template."""

    @abstractmethod
    def clean(self, template: Template, reply: Reply) -> Reply:
        """The reply as it will be stored. Raises `Refused` if the template does not allow it."""
