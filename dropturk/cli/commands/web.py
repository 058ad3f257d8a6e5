import logging
import os
import shutil
import socket
import sys
from pathlib import Path

import click
import django
from django.conf import settings
from django.db import connections
from django.urls import reverse
from gunicorn.app.base import BaseApplication
from gunicorn.http.message import Request
from gunicorn.workers.base import Worker

from dropturk.ops.processes import host_option, listen, port_option
from dropturk.ops.scratch import use_scratch_folder_until_exit
from dropturk.ops.startup import loading_code, migrate

THREADS = 4
REQUESTS_A_CONNECTION = 50


class Server(BaseApplication):
    def __init__(self, **options: object) -> None:
        self.options = options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            if name in self.cfg.settings:  # Older versions have no control socket.
                self.cfg.set(name, value)

    def load(self) -> object:
        from dropturk.config.wsgi import application

        gunicorn_log = logging.getLogger("gunicorn.error")
        gunicorn_log.handlers, gunicorn_log.propagate = [], True
        connections.close_all()
        return application


def limit_connection(_worker: Worker, request: Request) -> None:
    """A connection stays with the process that accepted it, so one process can get all the work.

    When the client connects again, a process that is less busy is likely to accept it first.
    """
    if request.req_number >= REQUESTS_A_CONNECTION:
        request.force_close()


def share_counts(folder: Path) -> None:
    """The Prometheus client reads this when it is imported, so Django must not have started."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(folder)


@click.command()
@port_option
@host_option
@click.option("--fd", type=int, hidden=True, help="The socket of `dropturk serve`.")
def web(port: int, host: str, fd: int | None) -> None:
    """Run the web server alone, as one part of a larger installation."""
    listener = socket.socket(fileno=fd) if fd else listen(host, port)
    share_counts(settings.HOME / "counts" / f"{socket.gethostname()}-{listener.getsockname()[1]}")
    with loading_code():
        django.setup()
        reverse("home:home")  # Imports every view once, before the processes fork.
    if fd:
        sys.stdin.read()  # `dropturk serve` closes it when it has migrated the database.
    else:
        migrate()
    Server(
        bind=f"fd://{listener.detach()}",
        workers=settings.WEB_PROCESSES,
        worker_class="gthread",
        threads=THREADS,
        keepalive=30,
        post_worker_init=lambda _worker: use_scratch_folder_until_exit(),
        pre_request=limit_connection,
        timeout=120,
        preload_app=True,
        loglevel="warning",
        control_socket_disable=True,
    ).run()
