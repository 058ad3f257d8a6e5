"""The rows of the tables in `routes/`."""

from dataclasses import dataclass, replace
from pathlib import Path

from django.urls import reverse

from dropturk.accounts.models import Role

LETTERS = dict(zip("ameAs", Role, strict=True))
TABLES = sorted(Path(__file__).with_name("routes").glob("*.txt"))


@dataclass(frozen=True)
class Route:
    name: str
    roles: str
    needs: str
    subjects: list[str]
    methods: tuple[str, ...]

    @property
    def is_api(self):
        return self.name.startswith("api:") and self.name != "api:reference"

    def admits(self, role):
        return self.roles in ("open", "any") or role in map(LETTERS.get, self.roles)

    def url(self, world):
        return reverse(self.name, args=map(world.address_part, self.subjects))


def read_table():
    lines = [line for table in TABLES for line in table.read_text().splitlines()]
    rows = [line.split() for line in lines if line and not line.startswith("#")]
    keys = {key for key, *_ in rows}
    routes = []
    for key, roles, needs, *subjects in rows:
        name, _, own = key.partition("+")
        route = Route(name, roles, needs, subjects, ("get", "post"))
        every = ("get", "post", "put", "patch", "delete") if route.is_api else route.methods
        rest = tuple(method for method in every if f"{name}+{method}" not in keys)
        routes.append(replace(route, methods=(own,) if own else rest))
    return routes


ROUTES = read_table()
