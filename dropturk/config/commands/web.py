import gc
import logging

import click
from django.conf import settings
from django.db import connections
from django.urls import reverse
from gunicorn.app.base import BaseApplication

from dropturk.config.processes import host_option, listen, port_option
from dropturk.config.startup import start_django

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


@click.command()
@port_option
@host_option
@click.option("--fd", type=int, hidden=True, help="A socket that is already listening.")
def web(port: int, host: str, fd: int | None) -> None:
    """Run the web server alone, as one part of a larger installation."""
    fd = fd or listen(host, port).detach()
    start_django()
    Server(
        bind=f"fd://{fd}",
        workers=settings.WEB_PROCESSES,
        worker_class="gthread",
        threads=THREADS,
        keepalive=30,
        timeout=120,
        preload_app=True,
        loglevel="warning",
        control_socket_disable=True,
    ).run()
