"""The faults. Each touches only processes, files and services that this run has started."""

import random
import select
import socket
import socketserver
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from urllib.parse import urlsplit

import psutil
import redis

from benchmarks.load.installation import family, installation, postgresql
from tests.browser.server import Server
from tests.ops import services

OUTAGE_SECONDS = 1.5
# Small enough to cut off any write to a database or a stored file, and large enough to begin one.
ROOM_LEFT = 2000
IMPATIENT = {"DJANGO_SETTINGS_MODULE": "benchmarks.load.impatient"}

Faults = dict[str, Callable[[], object]]


@contextmanager
def embedded(rng: random.Random, **env: str) -> Iterator[tuple[Server, Faults]]:
    with installation(**env, **IMPATIENT) as server:
        files = server.home / "files"
        files.symlink_to(files.rename(server.home / "disk"))
        faults: Faults = {
            "storage fails": partial(unplug_files, server),
            "disk fills": partial(fill_disk, server),
            "broker wiped": partial(wipe_folder_broker, server),
        }
        yield server, kills(server, rng) | faults


@contextmanager
def with_services(rng: random.Random, **env: str) -> Iterator[tuple[Server, Faults]]:
    with ExitStack() as stack:
        database = stack.enter_context(postgresql())
        env |= stack.enter_context(services.redis()) | stack.enter_context(services.s3())
        relay = stack.enter_context(Relay(env["DROPTURK_S3_ENDPOINT_URL"]))
        env |= {"DROPTURK_DATABASE_URL": database.url, "DROPTURK_S3_ENDPOINT_URL": relay.url}
        server = stack.enter_context(installation(**env, **IMPATIENT))
        faults: Faults = {
            "PostgreSQL restarts": lambda: database.restart(rng.choice(["fast", "immediate"])),
            "Redis wiped": redis.from_url(env["DROPTURK_REDIS_URL"]).flushall,
            "storage fails": partial(relay.refuse, (b"",), b"503 Service Unavailable"),
            "storage fills": partial(
                relay.refuse, (b"PUT ", b"POST "), b"507 Insufficient Storage"
            ),
        }
        yield server, kills(server, rng) | faults


def kills(server: Server, rng: random.Random) -> Faults:
    def kill(*commands: str) -> None:
        """Mostly a process that does the work, and now and then the one that looks after it."""
        parents = services.wait_until(lambda: running(server, commands))
        parent = rng.choice(parents)
        with suppress(psutil.NoSuchProcess):
            children = parent.children()
            (rng.choice(children) if children and rng.random() < 0.8 else parent).kill()

    return {
        "web process killed": partial(kill, "web"),
        "reading worker killed": partial(kill, "ocr,scans"),
        "other worker killed": partial(kill, "housekeeping", "training", "scheduler"),
    }


def running(server: Server, commands: tuple[str, ...]) -> list[psutil.Process]:
    found = []
    for child in psutil.Process(server.process.pid).children():
        with suppress(psutil.NoSuchProcess):
            if set(commands) & set(child.cmdline()):
                found.append(child)
    return found


def unplug_files(server: Server) -> None:
    def point_at(target: str) -> None:
        (link := server.home / "link").symlink_to(target)
        link.replace(server.home / "files")

    point_at("address")  # Not a folder, so that every read and write fails.
    time.sleep(OUTAGE_SECONDS)
    point_at("disk")


def fill_disk(server: Server) -> None:
    """A limit on file size fails writes part of the way through, as a full disk does."""

    def limit(before: int, after: int) -> bool:
        changed = False
        for process in family(server.process.pid)[1:]:
            with suppress(psutil.NoSuchProcess):
                soft, hard = process.rlimit(psutil.RLIMIT_FSIZE)
                if soft == before:
                    process.rlimit(psutil.RLIMIT_FSIZE, (after, hard))
                    changed = True
        return changed

    limit(psutil.RLIM_INFINITY, ROOM_LEFT)
    time.sleep(OUTAGE_SECONDS)
    while limit(ROOM_LEFT, psutil.RLIM_INFINITY):  # A child born meanwhile has inherited it.
        pass


def wipe_folder_broker(server: Server) -> None:
    for message in (server.home / "broker").glob("*/*.json"):
        message.unlink(missing_ok=True)


class Relay(socketserver.ThreadingTCPServer):
    """Stands in front of the S3 server, which would forget its files if it were stopped."""

    daemon_threads = True

    def __init__(self, target: str) -> None:
        super().__init__(("127.0.0.1", 0), Passage)
        self.target = ("127.0.0.1", urlsplit(target).port or 0)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.refused: tuple[bytes, ...] = ()
        self.status = b""
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def refuse(self, beginnings: tuple[bytes, ...], status: bytes) -> None:
        self.status, self.refused = status, beginnings
        time.sleep(2 * OUTAGE_SECONDS)  # Longer than the S3 client's own retries.
        self.refused = ()

    def server_close(self) -> None:
        self.shutdown()
        super().server_close()


class Passage(socketserver.BaseRequestHandler):
    server: Relay

    def handle(self) -> None:
        with suppress(OSError), socket.create_connection(self.server.target) as storage:
            while True:
                source = select.select([self.request, storage], [], [])[0][0]
                if not (data := source.recv(2**16)):
                    return
                if source is storage:
                    self.request.sendall(data)
                elif data.startswith(self.server.refused):
                    head = b"HTTP/1.1 %s\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
                    self.request.sendall(head % self.server.status)
                    return
                else:
                    storage.sendall(data)
