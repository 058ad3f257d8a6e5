"""Logs that hold no document text, file name, search or token.

A path is logged as its route, since paths carry tokens. An error is logged as its type and
traceback, since its message may quote the row or the text that caused it.
"""

import json
import logging
import time
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime

from django.core.exceptions import DisallowedHost, FieldError, ImproperlyConfigured
from django.db import OperationalError
from django.http import HttpRequest, HttpResponseBase
from django.template import TemplateDoesNotExist, TemplateSyntaxError
from django.utils.functional import SimpleLazyObject
from kombu.exceptions import OperationalError as BrokerError

from dropturk.base.metrics import REQUEST_SECONDS

logger = logging.getLogger("dropturk.requests")

# Their messages speak of code and services, not of data.
SAFE_TO_QUOTE = (
    AttributeError,
    BrokerError,
    ConnectionError,
    DisallowedHost,
    FieldError,
    ImportError,
    ImproperlyConfigured,
    NameError,
    OperationalError,
    TemplateDoesNotExist,
    TemplateSyntaxError,
)

Handler = Callable[[HttpRequest], HttpResponseBase]


def route_of(request: object) -> str:
    match = getattr(request, "resolver_match", None)
    return f"/{match.route}" if match else "(no route)"


def user_id(request: HttpRequest) -> int | None:
    """Only where the view has asked who it is, so that logging costs no query."""
    user = getattr(request, "user", None)
    if type(user) is SimpleLazyObject and not request.session.accessed:
        return None
    with suppress(OperationalError):
        return getattr(user, "pk", None)
    return None


class Formatter(logging.Formatter):
    def __init__(self, as_json: bool, quotes_errors: bool) -> None:
        super().__init__()
        self.as_json, self.quotes_errors = as_json, quotes_errors

    def format(self, record: logging.LogRecord) -> str:
        error = record.exc_info[1] if record.exc_info else None
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": self.message(record),
            **getattr(record, "fields", {}),
        }
        if error:
            entry["error"] = self.trace(error)
        if self.as_json:
            return json.dumps(entry)
        line = "{time} {level}: {message}".format_map(entry)
        return f"{line}\n{entry['error']}" if error else line

    def message(self, record: logging.LogRecord) -> str:
        def discreet(argument: object) -> object:
            if isinstance(argument, BaseException):
                return self.describe(argument)
            is_path = isinstance(argument, str) and argument.startswith("/")
            if is_path and record.name.startswith(("django", "gunicorn")):
                return route_of(getattr(record, "request", None))
            return argument

        template = str(discreet(record.msg))
        if isinstance(record.args, Mapping):  # Celery's way. Its `exc` is already a string.
            return template % {**record.args, "exc": "see the traceback"}
        return template % tuple(map(discreet, record.args)) if record.args else template

    def describe(self, error: BaseException) -> str:
        if self.quotes_errors or isinstance(error, SAFE_TO_QUOTE):
            return f"{type(error).__name__}: {error}"
        if isinstance(error, OSError) and error.strerror:
            return f"{type(error).__name__}: {error.strerror}"
        return type(error).__name__

    def trace(self, error: BaseException) -> str:
        chain: list[BaseException] = [error]
        while (cause := chain[0].__cause__ or chain[0].__context__) and cause not in chain:
            chain.insert(0, cause)
        return "\n".join(
            f"Traceback:\n{''.join(traceback.format_tb(link.__traceback__))}{self.describe(link)}"
            for link in chain
        )


def observe_requests(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        started = time.perf_counter()
        response = get_response(request)
        seconds = time.perf_counter() - started
        REQUEST_SECONDS.labels(route_of(request), f"{response.status_code // 100}xx").observe(
            seconds
        )
        if logger.isEnabledFor(logging.INFO):
            fields = {
                "method": request.method,
                "route": route_of(request),
                "status": response.status_code,
                "ms": round(1000 * seconds, 1),
                "user": user_id(request),
            }
            logger.info("request", extra={"fields": fields})
        return response

    return middleware
