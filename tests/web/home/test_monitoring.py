from unittest.mock import Mock

import pytest

from dropturk.web.home import monitoring

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(("broken", "status"), [("database", 503), ("broker", 200)])
def test_readiness_names_the_service_that_is_down(client, monkeypatch, broken, status):
    assert all(client.get("/readyz").json().values())
    monkeypatch.setitem(monitoring.PROBES, broken, Mock(side_effect=OSError, __name__=broken))
    response = client.get("/readyz")
    assert (response.status_code, response.json()[broken]) == (status, False)


@pytest.mark.privacy
def test_metrics_need_the_token_or_an_admin(client, admin, manager, settings):
    def status(token=""):
        return client.get("/metrics", headers={"Authorization": f"Bearer {token}"}).status_code

    assert status() == 401
    settings.METRICS_TOKEN = "a token for the tests"
    assert (status("a guess, é"), status(settings.METRICS_TOKEN)) == (401, 200)
    client.force_login(manager)
    assert status() == 401
    client.force_login(admin)
    assert 'dropturk_up{service="database"} 1' in client.get("/metrics").text
