import gc
import logging
import os
import shutil
import socket
from pathlib import Path

import click
from django.conf import settings
from django.db import connections
from django.urls import reverse
from gunicorn.app.base import BaseApplication

from dropturk.ops.processes import host_option, listen, port_option
from dropturk.ops.startup import start_django

THREADS = 4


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
        reverse("home:home")  # Imports every view once, before the processes fork.
        connections.close_all()
        gc.freeze()  # What is loaded by now stays, so the collector need not walk it again.
        return application


def share_counts(folder: Path) -> None:
    """The Prometheus client reads this when it is imported, so Django must not have started."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(folder)


@click.command()
@port_option
@host_option
@click.option("--fd", type=int, hidden=True, help="A socket that is already listening.")
def web(port: int, host: str, fd: int | None) -> None:
    """Run the web server alone, as one part of a larger installation."""
    listener = socket.socket(fileno=fd) if fd else listen(host, port)
    share_counts(settings.HOME / "counts" / f"{socket.gethostname()}-{listener.getsockname()[1]}")
    start_django()
    Server(
        bind=f"fd://{listener.detach()}",
        workers=settings.WEB_PROCESSES,
        worker_class="gthread",
        threads=THREADS,
        keepalive=30,
        timeout=120,
        preload_app=True,
        loglevel="warning",
        control_socket_disable=True,
    ).run()
