"""The caller's side of the jail."""

import io
import os
import selectors
import socket
import subprocess
import sys
import threading
import weakref
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Self, TypeVar

import msgspec

from ocr_bridge.errors import BadFile, OcrError
from ocr_bridge.jail import wire
from ocr_bridge.jail.walls import Policy

T = TypeVar("T")

START_SECONDS = 300
BOOT = (
    "import sys; sys.path[:] = sys.argv[2:];"
    "from ocr_bridge.jail.server import main; main(int(sys.argv[1]))"
)
INHERITED_VARIABLES = ("PATH", "LD_LIBRARY_PATH", "TESSDATA_PREFIX")
ENVIRONMENT = {
    # Thread pools do not survive a fork, and a process per core is faster anyway.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OPENCV_FOR_THREADS_NUM": "1",
    "PYTHONUTF8": "1",
    # Page faults are most of what a new child costs: use huge pages, and keep freed memory.
    "GLIBC_TUNABLES": (
        f"glibc.malloc.hugetlb=1:glibc.malloc.mmap_threshold={2**25}"
        f":glibc.malloc.trim_threshold={2**28}"
    ),
}


class Jail:
    """Builds `service` ("module:Class") once, in a clean process, and runs it in jailed children.

    The service may widen the policy's `readable` and `programs` in a dict called `jail_needs`.
    A jail works from threads and from daemonic processes such as Celery's.
    """

    def __init__(self, service: str, policy: Policy | None = None, **arguments: Any) -> None:
        self._policy = policy or Policy()
        self._setup = wire.Request(service, {"policy": self._policy, **arguments}, [])
        self._restarting = threading.Lock()
        self._start()

    def cell(self) -> "Cell":
        """A new child. Files that must not see each other go in different cells."""
        channel, childs_channel = socket.socketpair()
        leash, servers_leash = socket.socketpair()
        with childs_channel, servers_leash, self._restarting:
            descriptors = [childs_channel.fileno(), servers_leash.fileno()]
            try:
                socket.send_fds(self._control, [b"+"], descriptors)
            except OSError:
                if not self._stop.alive:
                    raise OcrError("The reader has been closed.") from None
                self._stop()
                self._start()
                socket.send_fds(self._control, [b"+"], descriptors)
        return Cell(channel, leash, self._policy)

    def close(self) -> None:
        with self._restarting:
            self._stop()

    def _start(self) -> None:
        self._control, servers_end = socket.socketpair()
        inherited = {name: os.environ[name] for name in INHERITED_VARIABLES if name in os.environ}
        with servers_end:
            server = subprocess.Popen(
                [sys.executable, "-P", "-c", BOOT, str(servers_end.fileno()), *sys.path],
                env=inherited | ENVIRONMENT,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[servers_end.fileno()],
                start_new_session=True,
            )
        self._stop = weakref.finalize(self, _stop, server, self._control, os.getpid())
        try:
            wire.send(self._control, self._setup)
            reply = wire.receive_reply(self._control, START_SECONDS, self._policy.reply_bytes)
        except (EOFError, OSError) as error:
            server.kill()
            raise OcrError("The reader did not start.") from error
        if isinstance(reply, wire.Failed):
            reply.throw()


def _stop(server: subprocess.Popen[bytes], control: socket.socket, owner: int) -> None:
    with control:
        if os.getpid() == owner:
            _hang_up(control)
            server.wait()


def _hang_up(connection: socket.socket) -> None:
    """Closing alone is not enough while a process forked from this one holds a copy."""
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
    connection.close()


class Cell:
    """One jailed child. Nothing it says is trusted, and it is killed when the cell closes."""

    def __init__(self, channel: socket.socket, leash: socket.socket, policy: Policy) -> None:
        self._channel, self._leash, self._policy = channel, leash, policy
        self.closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.closed = True
        _hang_up(self._leash)
        self._channel.close()

    def is_idle(self) -> bool:
        """Whether the child is alive and silent. If not, the cell is closed."""
        with selectors.DefaultSelector() as selector:
            selector.register(self._channel, selectors.EVENT_READ)
            if selector.select(timeout=0):
                self.close()
        return not self.closed

    def call(self, method: str, returns: type[T], /, **arguments: Any) -> T:
        """Call a method of the service. An open file among the arguments is lent to the child."""
        try:
            (result,) = self.stream(method, returns, **arguments)
        except ValueError as error:
            raise BadFile("The file crashed the reader.") from error
        return result

    def stream(self, method: str, yields: type[T], /, **arguments: Any) -> Iterator[T]:
        """Like `call`, for a generator. Failing or stopping early closes the cell."""
        files = {name: file for name, file in arguments.items() if isinstance(file, io.IOBase)}
        plain = {name: value for name, value in arguments.items() if name not in files}
        seconds, max_bytes = self._policy.reply_seconds, self._policy.reply_bytes
        reply = None
        try:
            self._channel.settimeout(seconds)
            request = wire.Request(method, plain, list(files))
            wire.send(self._channel, request, [file.fileno() for file in files.values()])
            while isinstance(
                reply := wire.receive_reply(self._channel, seconds, max_bytes), wire.Item
            ):
                yield reply.as_type(yields)
        except TimeoutError as error:
            raise BadFile(f"Reading took longer than the limit of {seconds:g} seconds.") from error
        except wire.TooLong as error:
            raise BadFile("The file produced more output than the limit allows.") from error
        except (EOFError, OSError, RecursionError, UnicodeError, msgspec.DecodeError) as error:
            raise BadFile("The file crashed the reader.") from error
        finally:
            if not isinstance(reply, wire.Done):
                self.close()
        if isinstance(reply, wire.Failed):
            reply.throw()


class SharedCell:
    """Call it for a child that serves file after file, and is replaced once one has failed."""

    def __init__(self, jail: Jail) -> None:
        self._jail = jail
        self._cell: Cell | None = None

    def __call__(self) -> Cell:
        if self._cell is None or self._cell.closed:
            self._cell = self._jail.cell()
        return self._cell

    def close(self) -> None:
        if self._cell is not None:
            self._cell.close()
