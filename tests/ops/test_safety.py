import subprocess
import sys

import pytest

from dropturk.base.errors import Refused
from dropturk.ops.safety import refuse_unsafe_start
from tests.browser.server import Server


@pytest.fixture
def production(settings, monkeypatch):
    monkeypatch.setattr("ocr_bridge.jail.missing", lambda: None)
    settings.SITE_URL, settings.SITE_HOST = "https://ocr.example.com", "ocr.example.com"
    settings.IS_HTTPS, settings.REDIS_URL = True, ""
    refuse_unsafe_start("0.0.0.0")
    return settings


@pytest.mark.parametrize(
    ("name", "value", "reason"),
    [
        ("SITE_URL", "", "Set DROPTURK_URL"),
        ("SITE_URL", "https://example.com/ocr", "no path"),
        ("IS_HTTPS", False, "https://"),
        ("IS_DEMO", True, "demo"),
        ("SECRET_KEY", "secret", "50 random"),
        ("REDIS_URL", "redis://broker", "DROPTURK_SECRET_KEY"),
        ("METRICS_TOKEN", "token", "20 random"),
        ("OIDC_URL", "http://id.example.com", "OIDC_URL"),
        ("LOG_ERROR_TEXT", True, "private text"),
    ],
)
def test_an_unsafe_setting_is_refused_with_its_reason(production, name, value, reason):
    setattr(production, name, value)
    with pytest.raises(Refused, match=reason):
        refuse_unsafe_start("0.0.0.0")


def test_without_a_sandbox_only_this_machine_is_served(production, monkeypatch):
    monkeypatch.setattr("ocr_bridge.jail.missing", lambda: "Landlock")
    with pytest.raises(Refused, match="Landlock"):
        refuse_unsafe_start("127.0.0.1")  # A proxy stands in front.
    production.SITE_URL, production.SITE_HOST = "", "localhost"
    refuse_unsafe_start("127.0.0.1")
    with pytest.raises(Refused, match="Landlock"):
        refuse_unsafe_start("0.0.0.0")


def test_djangos_deployment_checks_find_nothing(tmp_path):
    env = Server(tmp_path / "home", DROPTURK_URL="https://ocr.example.com").env
    check = ["check", "--deploy", "--fail-level", "WARNING"]
    result = subprocess.run([sys.executable, "manage.py", *check], env=env, capture_output=True)
    assert result.returncode == 0, result.stderr.decode()
