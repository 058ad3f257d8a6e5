import pytest

from dropturk.accounts.models import Role, User
from dropturk.webhooks import actions
from dropturk.webhooks.models import Topic
from tests.factories import make_user
from tests.webhooks.receiver import Receiver


@pytest.fixture
def receiver(db, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Receiver() as server:
        server.allowed = actions.allow_origin(User.objects.operator(), server.origin)
        yield server


@pytest.fixture
def owner(db):
    return make_user(Role.MANAGER, Role.ENGINEER, Role.SCAN_USER, signed=True)


@pytest.fixture
def webhook(owner, receiver):
    return actions.create_webhook(owner, f"{receiver.origin}/hook", Topic.values)
