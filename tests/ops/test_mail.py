"""Mail from the real server and its workers, through an SMTP server on loopback."""

import re
from email import message_from_bytes, policy
from queue import SimpleQueue

import httpx
import pytest
from aiosmtpd.controller import Controller

from dropturk.accounts.models import Invitation
from tests.browser.server import Server
from tests.ops.services import free_port, wait_until

PASSWORD = "a password for tests"


class Inbox:
    def __init__(self):
        self.letters = SimpleQueue()

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        letter = message_from_bytes(envelope.content, policy=policy.default)
        self.letters.put((envelope.rcpt_tos, letter.get_content()))
        return "250 OK"

    def link_for(self, address):
        recipients, text = self.letters.get(timeout=120)
        assert recipients == [address]
        return re.search(r"http\S+/(join|key)/\S+", text)[0], text


@pytest.fixture
def smtp():
    controller = Controller(Inbox(), hostname="127.0.0.1", port=free_port(), ready_timeout=60)
    controller.start()
    yield controller
    controller.stop()


def submit(browser, url, **fields):
    form = browser.get(url)
    return browser.post(
        form.url, data={"csrfmiddlewaretoken": browser.cookies["csrftoken"], **fields}
    )


def test_an_invitation_and_a_password_reset_arrive_and_their_links_work(
    tmp_path, smtp, django_db_blocker
):
    server = Server(tmp_path / "home", DROPTURK_EMAIL_URL=f"smtp://127.0.0.1:{smtp.port}")
    address = "annotator@example.com"
    with server, django_db_blocker.unblock(), server.database():
        admin, annotator = (
            httpx.Client(base_url=server.url, follow_redirects=True, timeout=60) for _ in range(2)
        )
        first = {"name": "Administrátor", "email": "admin@example.com", "password": PASSWORD}
        submit(admin, server.first_admin_link, **first)
        submit(admin, "/people/invite/", email=address, roles="annotator")

        link, text = smtp.handler.link_for(address)
        assert "Administrátor has invited you" in text
        wait_until(lambda: Invitation.objects.get().mailed_at)
        assert submit(annotator, link, name="Annotator", password=PASSWORD).url.path == "/"

        annotator.cookies.clear()
        submit(annotator, "/accounts/password/reset/", email=address)
        link, _ = smtp.handler.link_for(address)
        submit(annotator, link, password1=f"{PASSWORD} too", password2=f"{PASSWORD} too")
        signed_in = submit(annotator, "/accounts/login/", login=address, password=f"{PASSWORD} too")
        assert signed_in.url.path == "/"
    assert smtp.handler.letters.empty()
