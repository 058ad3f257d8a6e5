import pytest

from dropturk.accounts.models import Role
from dropturk.accounts.privacy import Privacy
from tests.access.world import World
from tests.api.client import Api
from tests.factories import make_user


@pytest.fixture
def owner(db):
    return make_user(Role.MANAGER, Role.ENGINEER, Role.SCAN_USER, signed=True)


@pytest.fixture
def api(owner):
    return Api(owner)


@pytest.fixture
def world(owner):
    return World(Privacy.CONFIDENTIAL, owner)
