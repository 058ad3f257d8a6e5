import time

import httpx
import pytest

from dropturk.client import ApiError, Client, ClientError
from dropturk.client.connection import RETRY_SECONDS

DONE = httpx.Response(200, json={"id": 1})
THROTTLED = httpx.Response(429, headers={"Retry-After": "17"})


@pytest.fixture
def waits(monkeypatch):
    monkeypatch.setattr(time, "sleep", (slept := []).append)
    return slept


def client_meeting(*outcomes):
    """Its requests get these responses or errors in turn, and their bodies are kept."""
    client, remaining = Client("http://127.0.0.1", "token"), iter(outcomes)
    client.bodies = []

    def respond(request):
        client.bodies.append(request.read())
        if isinstance(outcome := next(remaining), Exception):
            raise outcome
        return outcome

    client.http = httpx.Client(base_url="http://127.0.0.1", transport=httpx.MockTransport(respond))
    return client


def test_a_throttled_upload_waits_as_it_is_told_and_is_sent_whole_again(waits, tmp_path):
    (path := tmp_path / "a.png").write_bytes(b"pixels")
    client = client_meeting(THROTTLED, DONE)
    with path.open("rb") as file:
        assert client.request("POST", "scans", files={"file": file}) == {"id": 1}
    assert (waits, [b"pixels" in body for body in client.bodies]) == ([17], [True, True])


def test_reading_outlasts_a_restart(waits):
    client = client_meeting(httpx.ReadError(""), httpx.ConnectError(""), httpx.Response(502), DONE)
    assert (client.get("me"), waits) == ({"id": 1}, list(RETRY_SECONDS[:3]))


@pytest.mark.parametrize("outcome", [httpx.ReadTimeout("Too slow"), httpx.Response(504)])
def test_a_change_that_may_have_been_made_is_never_sent_again(waits, outcome):
    with pytest.raises(ClientError):
        client_meeting(outcome, DONE).post("jobs")


def test_it_gives_up_in_the_end(waits):
    with pytest.raises(ApiError, match="answered 503"):
        client_meeting(*[httpx.Response(503)] * 20).get("me")
    assert waits == list(RETRY_SECONDS)


def cut_off():
    def pieces():
        yield b'{"id"'
        raise httpx.ReadError("Connection reset")

    return httpx.Response(200, content=pieces())


def test_an_answer_that_breaks_off_is_asked_for_again(waits):
    assert client_meeting(cut_off(), DONE).get("me") == {"id": 1}


def test_a_download_that_breaks_off_keeps_the_file_that_was_there(waits, tmp_path):
    (target := tmp_path / "a.zip").write_text("Earlier")
    with pytest.raises(ClientError, match="broke off"):
        client_meeting(cut_off()).download("exports/1/download", target)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["Earlier"]


def test_an_address_with_no_scheme_is_refused_at_once():
    with pytest.raises(ClientError, match="must start with http"):
        Client("localhost:8000", "token")
