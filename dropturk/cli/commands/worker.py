import logging
import os
import warnings

import click
from celery.exceptions import SecurityWarning
from celery.signals import setup_logging, worker_process_init, worker_shutting_down
from django.conf import settings
from django.db import connections

from dropturk.base.errors import Refused
from dropturk.config.celery import QUEUES, app
from dropturk.ops.safety import refuse_unsafe_start
from dropturk.ops.scratch import use_scratch_folder_until_exit
from dropturk.ops.startup import start_django


@click.command()
@click.option("--queues", default=",".join(QUEUES), show_default=True, help="Which work to take.")
@click.option("--processes", type=click.IntRange(1), help="[default: one for each core]")
def worker(queues: str, processes: int | None) -> None:
    """Run a Celery worker alone, as one part of a larger installation."""
    if unknown := set(queues.split(",")) - set(QUEUES):
        raise Refused(f"There is no queue “{min(unknown)}”. Choose from {', '.join(QUEUES)}.")
    refuse_unsafe_start()
    os.environ["CELERY_SKIP_CHECKS"] = "1"  # They import every page, which a worker never serves.
    if queues != "housekeeping":
        os.nice(5)  # Reading and training must not keep annotators waiting.
    # Celery warns root because of pickled messages, and takes only JSON here.
    warnings.simplefilter("ignore", SecurityWarning)
    start_django()
    connections.close_all()
    setup_logging.connect(lambda **_: None, weak=False)  # Keep Django's logging.
    worker_process_init.connect(lambda **_: use_scratch_folder_until_exit(), weak=False)
    # Stopping the site also stops the processes that are busy, which Celery would report as lost.
    worker_shutting_down.connect(lambda **_: logging.disable(logging.ERROR), weak=False)
    app.Worker(
        queues=queues.split(","),
        concurrency=processes or settings.WORKER_PROCESSES,
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    ).start()
