"""The outside services. Each is a subclass of `Service`."""

from dropturk.marketplaces.services.interface import Service
from dropturk.marketplaces.services.link import OpenLink
from dropturk.marketplaces.services.mturk import MechanicalTurk
from dropturk.marketplaces.services.prolific import Prolific

SERVICES: dict[str, Service] = {
    "prolific": Prolific(),
    "mturk": MechanicalTurk(),
    "link": OpenLink(),
}
