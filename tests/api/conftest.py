import pytest

from tests.api.client import Api
from tests.api.world import STAFF_ROLES, build
from tests.factories import make_user


@pytest.fixture
def owner(db):
    return make_user(*STAFF_ROLES, signed=True)


@pytest.fixture
def api(owner):
    return Api(owner)


@pytest.fixture
def world(owner):
    return build(owner)
