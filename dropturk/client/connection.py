"""Requests, with their retries, errors and paging."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from os import PathLike
from pathlib import Path
from typing import Any

import httpx
import msgspec

from dropturk.client.errors import ApiError, ClientError

FilePath = str | PathLike[str]

# Together they outlast a restart of the server.
RETRY_SECONDS = (0.5, 1, 2, 4, 8, 15, 30)
SERVER_IS_AWAY = (502, 503, 504)


class ErrorBody(msgspec.Struct):
    code: str
    error: str
    fields: dict[str, str]


class Connection:
    """Reaches any route of the API, by its path under `/api/v1/`."""

    def __init__(self, url: str, token: str) -> None:
        if not url.lower().startswith(("http://", "https://")):
            raise ClientError(f"The address “{url}” must start with http:// or https://.")
        self.http = httpx.Client(
            base_url=f"{url.rstrip('/')}/api/v1/",
            headers={"Authorization": f"Bearer {token.strip()}"},
            timeout=httpx.Timeout(300, connect=10),
        )

    def get(self, path: str, /, **query: Any) -> Any:
        return self.request("GET", path, params=query)

    def post(self, path: str, /, **body: Any) -> Any:
        return self.request("POST", path, json=msgspec.to_builtins(body))

    def patch(self, path: str, /, **body: Any) -> Any:
        return self.request("PATCH", path, json=msgspec.to_builtins(body))

    def delete(self, path: str, /) -> None:
        self.request("DELETE", path)

    def list(self, path: str, /, **filters: Any) -> Iterator[Any]:
        """Every row of a list, fetched a page at a time."""
        while True:
            page = self.get(path, **filters)
            yield from page["results"]
            if not page["next"]:
                return
            # Only the cursor is taken, since a server behind a proxy may not know its own address.
            filters["cursor"] = httpx.URL(page["next"]).params["cursor"]

    def request(self, method: str, path: str, **options: Any) -> Any:
        """The JSON of the response, if it has any. `options` are those of httpx."""
        body = self.send(method, path, **options).content
        return msgspec.json.decode(body) if body else None

    def download(self, path: str, to: FilePath, /, **query: Any) -> Path:
        """Write a file whole or not at all, without holding it in memory."""
        target = Path(to)
        with (
            closing(self.send("GET", path, stream=True, params=query)) as response,
            tempfile.TemporaryDirectory(dir=target.parent) as scratch,
        ):
            draft = Path(scratch, target.name)
            try:
                with draft.open("wb") as file:
                    file.writelines(response.iter_bytes())
            except httpx.TransportError as error:
                raise ClientError(f"The download of {target} broke off: {error}") from error
            return draft.replace(target)

    def send(self, method: str, path: str, stream: bool = False, **options: Any) -> httpx.Response:
        """A change is sent again only if the server cannot have made it."""
        delays = iter(RETRY_SECONDS)
        while True:
            delay = next(delays, None)
            try:
                request = self.http.build_request(method, path, **options)
                response = self.http.send(request, stream=stream)
            except httpx.TransportError as error:
                never_arrived = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
                if delay is None or not (never_arrived or method == "GET"):
                    raise ClientError(f"{self.http.base_url} did not answer: {error}") from error
            else:
                if response.is_success:
                    return response
                response.read()
                status = response.status_code
                may_retry = status == 429 or (method == "GET" and status in SERVER_IS_AWAY)
                if delay is None or not may_retry:
                    raise error_of(response)
                if (asked := response.headers.get("Retry-After", "")).isdecimal():
                    delay = int(asked)
            time.sleep(delay)


def error_of(response: httpx.Response) -> ApiError:
    try:
        body = msgspec.json.decode(response.content, type=ErrorBody)
    except msgspec.DecodeError:
        message = f"{response.url} answered {response.status_code}, and not as DropTurk's API does."
        return ApiError(response.status_code, "unexpected", message, {})
    return ApiError(response.status_code, body.code, body.error, body.fields)
