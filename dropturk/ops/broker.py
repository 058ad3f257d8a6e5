"""The embedded broker: a folder for each queue. Unlike kombu's own, it is safe to kill."""

import time
import uuid
from contextlib import suppress
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import virtual
from kombu.utils import json

POLL_SECONDS = 0.05


class Channel(virtual.Channel):
    """A message is a file. It appears whole by a rename, and belongs to whoever deletes it."""

    def folder(self, queue: str) -> Path:
        return self.connection.client.transport_options["folder"] / queue

    def _new_queue(self, queue: str, **_: Any) -> None:
        self.folder(queue).mkdir(exist_ok=True)

    def _put(self, queue: str, message: dict[str, Any], **_: Any) -> None:
        self._new_queue(queue)
        draft = self.folder(queue) / f"{time.time_ns()}-{uuid.uuid4().hex}"
        draft.write_text(json.dumps(message))
        draft.rename(draft.with_suffix(".json"))

    def _get(self, queue: str, timeout: float | None = None) -> dict[str, Any]:
        for path in sorted(self.folder(queue).glob("*.json")):
            # A power cut can leave a file empty. Its work is in the database and is sent again.
            with suppress(FileNotFoundError, ValueError):
                text = path.read_text()
                path.unlink()
                return json.loads(text)
        raise Empty

    def _size(self, queue: str) -> int:
        return len(list(self.folder(queue).glob("*.json")))


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = "folder"
    polling_interval = POLL_SECONDS
    # Without an event loop, Celery's processes share one lock, and one that is killed keeps it.
    implements = virtual.Transport.implements.extend(asynchronous=True)

    def register_with_event_loop(self, connection: Any, loop: Any) -> None:
        loop.call_repeatedly(POLL_SECONDS, self.deliver_waiting)

    def deliver_waiting(self) -> None:
        with suppress(Empty):
            while self.cycle:
                self.cycle.get(self._deliver)
