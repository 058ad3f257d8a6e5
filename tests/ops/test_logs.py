import io
import json
import logging

import pytest
from celery import shared_task
from django.http import HttpResponse

from dropturk.accounts import invitations
from dropturk.ops.logs import Formatter, observe_requests

pytestmark = pytest.mark.privacy

PRIVATE = "".join(reversed("terces"))  # A traceback shows source lines, so none may spell it.


@pytest.fixture
def log(caplog):
    stream = io.StringIO()
    handler = logging.StreamHandler(stream)
    handler.setFormatter(Formatter(as_json=True, quotes_errors=False))
    caplog.set_level(logging.INFO, "dropturk")
    logging.root.addHandler(handler)
    yield stream
    logging.root.removeHandler(handler)


def fail(*_, **__):
    try:
        int(PRIVATE)
    except ValueError as error:
        raise RuntimeError(PRIVATE) from error


def test_a_request_is_logged_by_route_without_its_token_or_search(client, admin, log):
    path = invitations.invite(admin, "annotator@example.com").path
    client.force_login(admin)
    client.get(path, {"q": PRIVATE})
    entry = json.loads(log.getvalue())
    assert (entry["route"], entry["status"], entry["user"]) == ("/join/<str:token>/", 200, admin.pk)
    assert PRIVATE not in log.getvalue()


def test_a_failing_view_is_logged_without_its_path_or_the_errors_text(client, db, log, monkeypatch):
    monkeypatch.setattr("dropturk.web.people.views.invitations.render", fail)
    client.raise_request_exception = False
    assert client.get(f"/join/{PRIVATE}/").status_code == 500
    assert all(word in log.getvalue() for word in ("in fail", "ValueError", "RuntimeError"))
    assert PRIVATE not in log.getvalue()


def test_a_failing_task_is_logged_without_the_errors_text(log):
    shared_task(fail).apply(throw=False)
    assert "RuntimeError" in log.getvalue()
    assert PRIVATE not in log.getvalue()


def test_a_request_signed_by_a_token_is_logged_with_its_user(rf, admin, log):
    def api_view(request):
        request.user = admin
        return HttpResponse()

    observe_requests(api_view)(rf.get("/"))
    assert json.loads(log.getvalue())["user"] == admin.pk
