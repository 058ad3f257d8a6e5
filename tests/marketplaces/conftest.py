import pytest

from tests.marketplaces.fakes.mturk import FakeMTurk
from tests.marketplaces.fakes.prolific import FakeProlific


@pytest.fixture(scope="package")
def fakes():
    with FakeMTurk() as mturk, FakeProlific() as prolific:
        yield {"mturk": mturk, "prolific": prolific}


@pytest.fixture(params=["mturk", "prolific"])
def market(request, fakes, settings, monkeypatch, db):
    """A fake marketplace, which the real client is set to talk to. Retries do not wait."""
    fake = fakes[request.param]
    fake.reset()
    fake.service = request.param
    for name, value in fake.environment.items():
        setattr(settings, name, value)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    return fake
