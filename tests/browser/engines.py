"""Which browser the tests drive: Chromium, or Firefox when DROPTURK_TEST_FIREFOX is set."""

import os
import shutil

import pytest

IN_FIREFOX = bool(os.environ.get("DROPTURK_TEST_FIREFOX"))
chromium_only = pytest.mark.skipif(IN_FIREFOX, reason="It needs Chromium's developer protocol")


def launch(playwright):
    if IN_FIREFOX:  # This channel drives an ordinary Firefox over WebDriver BiDi.
        firefox = installed("firefox-esr", "firefox")
        return playwright.firefox.launch(channel="moz-firefox", executable_path=firefox)
    chromium = installed("chromium", "chromium-browser", "google-chrome")
    return playwright.chromium.launch(executable_path=chromium)


def installed(*names):
    if executable := next(filter(None, map(shutil.which, names)), None):
        return executable
    return pytest.skip(f"{names[0]} is not installed")
