"""Celery's settings for Redis. Left alone, kombu waits for ever and trusts any certificate."""

from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

VERIFY = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"}


def redis_settings(url: str) -> dict[str, Any]:
    parts = urlsplit(url)
    if parts.scheme == "rediss":
        # In the address, because any `ssl_` option there makes kombu ignore its own setting.
        url = parts._replace(query=urlencode(VERIFY | dict(parse_qsl(parts.query)))).geturl()
    return {
        "CELERY_BROKER_URL": url,
        # Give up soon on a dead broker: the request goes on, and the sweep sends the message later.
        "CELERY_BROKER_TRANSPORT_OPTIONS": {
            "socket_connect_timeout": 1,
            "socket_timeout": 2,
            "max_retries": 0,
        },
        # One more try is enough to replace a pooled connection that has gone stale.
        "CELERY_TASK_PUBLISH_RETRY_POLICY": {"max_retries": 1, "interval_start": 0},
    }
