import pytest
from hypothesis import settings

from dropturk.accounts.models import Role
from tests.factories import make_dataset, make_user

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture
def manager(db):
    return make_user(Role.MANAGER)


@pytest.fixture
def engineer(db):
    return make_user(Role.ENGINEER)


@pytest.fixture
def annotator(db):
    return make_user(Role.ANNOTATOR)


@pytest.fixture
def admin(db):
    return make_user(Role.ADMIN)


@pytest.fixture
def dataset(manager, engineer):
    """An internal data set, given to the manager and the engineer."""
    return make_dataset(manager, engineer)


@pytest.fixture
def background(django_capture_on_commit_callbacks):
    """`with background():` does the work that the block queued, as a worker would."""
    return lambda: django_capture_on_commit_callbacks(execute=True)


@pytest.fixture
def true_suggestions(monkeypatch):
    """Workers are not tested, so no gold is mixed into their tasks and no mistake is planted."""
    monkeypatch.setattr("dropturk.jobs.workers.gold.tests_among", lambda *_: 0)
