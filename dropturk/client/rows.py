"""What the things that the server holds have in common."""

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, ClassVar, Self

import msgspec

from dropturk.client.connection import Connection
from dropturk.client.errors import WorkFailed

FIRST_POLL_SECONDS, LONGEST_POLL_SECONDS = 0.2, 5


def polls(what: str, timeout: float | None) -> Iterator[None]:
    """Yields at once, and then after ever longer pauses, until the time is up."""
    started, pause = time.monotonic(), FIRST_POLL_SECONDS
    while True:
        yield
        if timeout is not None and time.monotonic() - started >= timeout:
            raise TimeoutError(f"{what} has not finished after {timeout:g} seconds. It goes on.")
        time.sleep(pause)
        pause = min(1.5 * pause, LONGEST_POLL_SECONDS)


class Row(msgspec.Struct, dict=True):
    """Something on the server, as it was when last fetched."""

    route: ClassVar[str]
    if TYPE_CHECKING:  # It is set by `of`, and must not be a field that responses have to hold.
        _api: Connection

    id: int

    @classmethod
    def of(cls, api: Connection, fields: Any) -> Self:
        row = msgspec.convert(fields, cls)
        row._api = api
        return row

    @classmethod
    def fetch(cls, api: Connection, pk: int) -> Self:
        return cls.of(api, api.get(f"{cls.route}/{pk}"))

    @classmethod
    def fetch_all(cls, api: Connection, **filters: Any) -> Iterator[Self]:
        return (cls.of(api, fields) for fields in api.list(cls.route, **filters))

    @property
    def path(self) -> str:
        return f"{self.route}/{self.id}"

    def refresh(self) -> Self:
        for name, value in msgspec.structs.asdict(self.fetch(self._api, self.id)).items():
            setattr(self, name, value)
        return self


class Work(Row):
    """Something that the server does in the background."""

    status: str
    message: str

    def wait(self, timeout: float | None = None) -> Self:
        """Return once it is done. Raises `WorkFailed`, or `TimeoutError` after `timeout`."""
        for _ in polls(self.path, timeout):
            if self.refresh().status not in ("waiting", "running"):
                break
        if self.status != "done":
            raise WorkFailed(self.message or f"{self.path} is {self.status}.")
        return self
