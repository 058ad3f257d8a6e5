import click

from dropturk.config.schedule import Scheduler, scheduled_tasks
from dropturk.config.startup import start_django


@click.command()
def scheduler() -> None:
    """Run the scheduler alone, as one part of a larger installation."""
    start_django()
    Scheduler(scheduled_tasks()).run()
