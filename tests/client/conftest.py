import pytest

from dropturk.accounts.models import Role
from dropturk.client import Client
from tests.api.client import Api
from tests.factories import make_user


@pytest.fixture
def owner(transactional_db):
    return make_user(Role.MANAGER, Role.ENGINEER, Role.SCAN_USER, signed=True)


@pytest.fixture
def site(live_server, owner, monkeypatch, tmp_path):
    """A client of a running server, in an empty folder and with the manual's variables set."""
    monkeypatch.setenv("DROPTURK_URL", live_server.url)
    monkeypatch.setenv("DROPTURK_TOKEN", Api(owner).secret)
    monkeypatch.chdir(tmp_path)
    with Client() as client:
        yield client
