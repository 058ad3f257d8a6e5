import pytest

from dropturk.accounts.models import Role
from dropturk.accounts.privacy import Privacy
from dropturk.predictions import reading
from tests.api.client import Api
from tests.factories import make_dataset, make_user
from tests.predictions.stand_in import StandIn


@pytest.fixture
def stand_in(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
    monkeypatch.setattr(reading, "RETRY_SECONDS", (0, 0))
    with StandIn() as server:
        yield server


@pytest.fixture
def owner(db):
    return make_user(Role.MANAGER, Role.ENGINEER, Role.ADMIN, signed=True)


@pytest.fixture
def api(owner):
    return Api(owner)


@pytest.fixture
def dataset(owner):
    return make_dataset(owner, privacy=Privacy.PUBLIC)


@pytest.fixture
def model(api, stand_in):
    """The id of a model that is served by the stand-in."""
    about = {"name": "Vision", "protocol": "openai", "served_name": "vision-1", "key": "sesame"}
    registered = api.post("endpoints", url=f"{stand_in.url}/v1", **about)
    stand_in.requests.clear()
    return registered["id"]


@pytest.fixture
def preread(api, dataset, background):
    def choose(first=None, second=None):
        with background():
            plan = api.post("prereadings", dataset=dataset.pk, first=first, second=second)
        return api.get(f"prereadings/{plan['id']}")

    return choose
