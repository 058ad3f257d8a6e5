"""Chromium against a running server. A script error or a breach of the CSP fails the test."""

import os
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.test import Client
from playwright.sync_api import expect, sync_playwright

from tests.browser.engines import IN_FIREFOX, launch
from tests.browser.server import Server

# Only a failing test waits this long, so it is set for the busiest machine.
PATIENCE_MS = 120_000
# Chromium logs every refused or dropped request, and tests provoke those on purpose.
FAILED_REQUEST = "Failed to load resource"
# Regions that refresh themselves stand still while their page counts as hidden.
HOLD_STILL = "void Object.defineProperty(document, 'hidden', { value: true, configurable: true })"


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.browser)


@pytest.fixture(scope="package")
def chromium():
    expect.set_options(timeout=PATIENCE_MS)
    # Playwright keeps an event loop in this thread, which Django takes for asynchronous code.
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield launch(playwright)


@pytest.fixture(scope="package")
def shared_server(chromium, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("shared") / "home") as running:
        yield running


@pytest.fixture
def server(shared_server, django_db_blocker):
    """One server for all tests. While a test runs, models and factories use its database."""
    with django_db_blocker.unblock(), shared_server.database():
        yield shared_server


@pytest.fixture
def empty_server(chromium, tmp_path, django_db_blocker, request):
    """The same, with a home that nobody has used. An indirect parameter adds to its environment."""
    server = Server(tmp_path / "home", **getattr(request, "param", {}))
    with server as running, django_db_blocker.unblock(), running.database():
        yield running


@pytest.fixture
def open_page(chromium):
    """`open_page(server, user)`: a page in a browser of its own, signed in if a user is given."""
    contexts, errors = [], []

    def note_message(message):
        if message.type == "error" and not message.text.startswith(FAILED_REQUEST):
            errors.append(message.text)

    def note_response(response):
        if response.status == 500 or (response.status == 404 and "/static/" in response.url):
            errors.append(f"{response.status} {response.url}")

    def open_(server, user=None, **options):
        context = chromium.new_context(base_url=server.url, **options)
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", note_message)
        context.on("response", note_response)
        context.on("weberror", lambda thrown: errors.append(str(thrown.error)))
        if user:
            client = Client()
            client.force_login(user)
            session = client.cookies["sessionid"].value
            context.add_cookies([{"name": "sessionid", "value": session, "url": server.url}])
        return context.new_page()

    yield open_
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def check_page():
    """`check_page(page)`: axe finds nothing serious, light or dark, and a phone need not pan."""

    def check(page, name=""):
        if IN_FIREFOX:  # It cannot be switched between light and dark.
            return
        size = page.viewport_size
        page.wait_for_load_state()
        page.evaluate(HOLD_STILL)
        for scheme, width in (("dark", 390), ("light", size["width"])):
            page.emulate_media(color_scheme=scheme)
            page.set_viewport_size({**size, "width": width})
            violations = Axe().run(page).response["violations"]
            if name and (folder := os.environ.get("SCREENSHOTS")):
                page.screenshot(path=f"{folder}/{name}-{scheme}.png", full_page=True)
            serious = [
                (violation["id"], node["html"][:200])
                for violation in violations
                if violation["impact"] in ("serious", "critical")
                for node in violation["nodes"]
            ]
            assert serious == [], f"{page.url} in {scheme}"
            assert page.evaluate("document.documentElement.scrollWidth") <= width, page.url
        page.evaluate("delete document.hidden")

    return check
