"""What must hold before other machines can reach the site."""

import ipaddress
from collections.abc import Iterator
from urllib.parse import urlsplit

from django.conf import settings

from dropturk.base.errors import Refused
from ocr_bridge import jail


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def refuse_unsafe_start(host: str = "localhost") -> None:
    """A proxy can expose a loopback server too, so a public DROPTURK_URL counts as well."""
    url = urlsplit(settings.SITE_URL)
    if settings.SITE_URL and (url.scheme not in ("http", "https") or not url.hostname or url.path):
        raise Refused("DROPTURK_URL must be an address with no path, like https://ocr.example.com.")
    if is_loopback(host) and is_loopback(settings.SITE_HOST):
        return
    if reasons := list(dangers()):
        raise Refused(f"Not safe to serve beyond this machine. {' '.join(reasons)}")


def dangers() -> Iterator[str]:
    if lacking := jail.missing():
        yield f"The sandbox for uploaded files needs {lacking}."
    if not settings.SITE_URL:
        yield "Set DROPTURK_URL to the https address of the proxy in front of this server."
    elif not settings.IS_HTTPS and not is_loopback(settings.SITE_HOST):
        yield "DROPTURK_URL must start with https://, or passwords and scans travel in the clear."
    if settings.IS_DEMO:
        yield "The demo has sample accounts and asks for no second factor."
    if len(settings.SECRET_KEY) < 50 or len(set(settings.SECRET_KEY)) < 5:
        yield "DROPTURK_SECRET_KEY needs at least 50 random characters."
    if settings.REDIS_URL and not settings.GIVEN_SECRET_KEY:
        yield "Set DROPTURK_SECRET_KEY, or each host will make up a different one."
    if 0 < len(settings.METRICS_TOKEN) < 20:
        yield "DROPTURK_METRICS_TOKEN needs at least 20 random characters."
    if settings.OIDC_URL and not settings.OIDC_URL.startswith("https://"):
        yield "DROPTURK_OIDC_URL must start with https://."
    if settings.LOG_ERROR_TEXT:
        yield "DROPTURK_LOG_ERROR_TEXT would let private text into the log."
