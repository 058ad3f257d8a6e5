"""An open link, for any other vendor or for volunteers. It ends in a personal code."""

import secrets
from collections.abc import Iterator, Mapping
from decimal import Decimal

from dropturk.marketplaces.models import Campaign, Visit, new_code
from dropturk.marketplaces.services.interface import Claim, Exit, Service


class OpenLink(Service):
    label = "Open link"
    notice = "Anyone who has the link can work. You pay them, or their vendor, against their codes."
    is_marketplace = False

    def is_configured(self) -> bool:
        return True

    def price(self, campaign: Campaign) -> Decimal:
        return campaign.reward

    def identify(self, campaign: Campaign, query: Mapping[str, str]) -> Claim:
        """`query` is the site's own: the name under which it remembers this browser, if any."""
        return Claim(query.get("person") or secrets.token_hex(6), new_code())

    def exit(self, visit: Visit) -> Exit:
        return Exit(code=visit.reference)

    def offer(self, campaign: Campaign, places: int) -> None:
        pass

    def withdraw(self, campaign: Campaign) -> None:
        pass

    def collect(self, campaign: Campaign) -> Iterator[Claim]:
        return iter(())

    def carry_out(self, visit: Visit) -> str:
        return visit.decision
