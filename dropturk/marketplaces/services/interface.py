"""What the rest of the product knows of a marketplace. Every call may be repeated."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from dropturk.base.errors import Refused
from dropturk.marketplaces.models import Campaign, Visit

THROTTLED = "{} is limiting how often it may be asked. Wait a few minutes, then resume."
NO_FUNDS = "The {} balance does not cover this work. Add funds there, then resume."
UNREACHABLE = "{} is not answering. Resume when it is back."
UNKNOWN_VISITOR = "This link does not match work that you have accepted. Open it again from {}."
TIMEOUT_SECONDS = 10


class ServiceError(Refused):
    """The service did not do as asked, or did not say that it had."""


@dataclass(frozen=True, slots=True)
class Claim:
    """Who has taken which batch, in the service's own names, and how that stands."""

    person: str
    reference: str
    status: str = Visit.Status.WORKING


@dataclass(frozen=True, slots=True)
class Exit:
    """How a worker hands in: by a code, by following a link, or by posting fields to it."""

    code: str = ""
    url: str = ""
    fields: dict[str, str] = field(default_factory=dict)


class Service(ABC):
    label: str
    # Shown to a manager before launch.
    notice = ""
    # Without a marketplace nothing is posted, and it is the manager who pays.
    is_marketplace = True
    # For a rejection, in characters.
    shortest_reason = 1

    @abstractmethod
    def is_configured(self) -> bool: ...

    @abstractmethod
    def price(self, campaign: Campaign) -> Decimal:
        """What a batch costs with fees. Refuses terms that the service would not take."""

    @abstractmethod
    def identify(self, campaign: Campaign, query: Mapping[str, str]) -> Claim | None:
        """Who has come to the campaign's address, or None if they are only looking."""

    @abstractmethod
    def exit(self, visit: Visit) -> Exit: ...

    @abstractmethod
    def offer(self, campaign: Campaign, places: int) -> None:
        """Let people take batches, until `places` of them have been taken in all."""

    @abstractmethod
    def withdraw(self, campaign: Campaign) -> None:
        """Let nobody else take one: for now, or for good if the campaign is stopped."""

    @abstractmethod
    def collect(self, campaign: Campaign) -> Iterator[Claim]:
        """What has become of the batches. A posting is closed only after its claims are read."""

    @abstractmethod
    def carry_out(self, visit: Visit) -> str:
        """Act on `visit.decision`, and return the status that the service then reports."""

    def keep_out(self, campaign: Campaign, people: Collection[str]) -> None:  # noqa: B027
        """Hide the campaign from just these people, where the service can."""

    def framed_by(self) -> list[str]:
        """The sites that show the workbench in a frame, and take its last form."""
        return []
