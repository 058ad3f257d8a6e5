"""The whole site on one machine: web server, workers and scheduler, started and stopped as one."""

import errno
import fcntl
import os
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import click
from django.conf import settings
from django.db import connections

from dropturk.base.errors import Refused
from dropturk.ops.safety import refuse_unsafe_start

GRACE_SECONDS = 3
START_SECONDS = 120
READERS = ("worker", "--queues", "ocr,scans")
OTHER_BACKGROUND = [
    ("worker", "--queues", "housekeeping", "--processes", "2"),
    ("worker", "--queues", "training", "--processes", "1"),
    ("scheduler",),
]
# Leads the children's process group, and ends it when its input closes: however we die, it does.
KEEPER = f"trap '' TERM; read _; kill -TERM 0; sleep {GRACE_SECONDS}; kill -KILL 0"

Command = tuple[str, ...]

host_option = click.option(
    "--host", default="127.0.0.1", show_default=True, help="The address to listen on."
)
port_option = click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="0 takes any free port.",
)


def listen(host: str, port: int) -> socket.socket:
    refuse_unsafe_start(host)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise Refused(f"Port {port} is in use. Choose another with --port.") from error
        raise Refused(f"Cannot listen on {host}, port {port}: {error.strerror}") from error


def local_url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@contextmanager
def sole_server() -> Iterator[None]:
    with (settings.HOME / "serve.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Refused(f"DropTurk is already running on {settings.HOME}.") from None
        yield


def run_site(
    host: str, port: int, prepare: Callable[[], object], announce: Callable[[str], object]
) -> None:
    """Serve until interrupted.

    `prepare` runs once the home and the port are ours, and before anything is served. `announce`
    is given the site's address when it answers.
    """
    with sole_server(), listen(host, port) as listener, suppress(KeyboardInterrupt):
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, signal.default_int_handler)
        with Children(listener) as children:
            # The web server loads its code meanwhile, and answers once its input is closed.
            web = children.start(("web", "--fd", str(listener.fileno())), stdin=subprocess.PIPE)
            prepare()
            (settings.HOME / "address").write_text(local_url(listener))
            assert web.stdin
            web.stdin.close()
            await_answer(local_url(listener), children)
            children.start(READERS)
            announce(settings.SITE_URL or local_url(listener))
            connections.close_all()
            time.sleep(1)  # Loading three more processes would hold up the first requests.
            for command in OTHER_BACKGROUND:
                children.start(command)
            while True:
                time.sleep(1)
                for command in children.stopped():
                    click.echo(f"The {command[0]} process stopped. Starting it again.", err=True)
                    children.start(command)


class Children:
    def __init__(self, listener: socket.socket) -> None:
        self.listener = listener
        self.running: dict[Command, subprocess.Popen[bytes]] = {}
        self.keeper = subprocess.Popen(
            ["/bin/sh", "-c", KEEPER], stdin=subprocess.PIPE, process_group=0
        )

    def __enter__(self) -> "Children":
        return self

    def __exit__(self, *_: object) -> None:
        try:
            os.killpg(self.keeper.pid, signal.SIGTERM)
            deadline = time.monotonic() + GRACE_SECONDS
            while len(self.stopped()) < len(self.running) and time.monotonic() < deadline:
                time.sleep(0.05)
        finally:
            # Work that is cut short is still in the database, and resumes at the next start.
            os.killpg(self.keeper.pid, signal.SIGKILL)
            for process in (self.keeper, *self.running.values()):
                process.wait()

    def start(self, command: Command, stdin: int = subprocess.DEVNULL) -> subprocess.Popen[bytes]:
        self.running[command] = subprocess.Popen(
            [sys.executable, "-P", "-m", "dropturk", *command],
            stdin=stdin,
            process_group=self.keeper.pid,
            pass_fds=[self.listener.fileno()] if "--fd" in command else [],
        )
        return self.running[command]

    def stopped(self) -> list[Command]:
        return [command for command, process in self.running.items() if process.poll() is not None]


def await_answer(url: str, children: Children) -> None:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    probe = urllib.request.Request(f"{url}/healthz", headers={"Host": "localhost"})
    deadline = time.monotonic() + START_SECONDS
    while not children.stopped() and time.monotonic() < deadline:
        with suppress(OSError), direct.open(probe, timeout=1):
            return
        time.sleep(0.05)
    raise Refused("The web server did not start. Its message is above.")
