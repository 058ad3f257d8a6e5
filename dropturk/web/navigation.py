"""The menu. An area adds to it with a `NAV` list in its `urls.py`."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType

from django.urls import reverse

from dropturk.accounts.models import Role, User

# An item belongs to the last section that starts at or before its order.
SECTIONS = {0: "", 20: "Labelling", 50: "Models", 70: "Your scans", 80: "Team", 90: "Integrations"}


@dataclass(frozen=True)
class NavItem:
    label: str
    url_name: str
    roles: Collection[Role]
    order: int
    icon: str = "document"
    # The route of a count to show beside the label.
    count_url_name: str = ""

    @property
    def url(self) -> str:
        return reverse(self.url_name)

    @property
    def section(self) -> str:
        return SECTIONS[max(start for start in SECTIONS if start <= self.order)]


@cache
def areas() -> list[ModuleType]:
    """The `urls` module of each package under `web`."""
    found = sorted(Path(__file__).parent.glob("*/urls.py"))
    return [import_module(f"{__package__}.{urls.parent.name}.urls") for urls in found]


def items_for(user: User) -> list[NavItem]:
    items = [item for area in areas() for item in getattr(area, "NAV", [])]
    allowed = [item for item in items if user.has_role(*item.roles)]
    return sorted(allowed, key=lambda item: item.order)


def current_item(items: list[NavItem], path: str) -> NavItem | None:
    """The deepest item that the path lies under."""
    above = [item for item in items if path.startswith(item.url)]
    deepest = max(above, key=lambda item: len(item.url), default=None)
    return None if deepest and deepest.url == "/" != path else deepest
