import click

from dropturk.ops.schedule import Scheduler, scheduled_tasks
from dropturk.ops.startup import start_django


@click.command()
def scheduler() -> None:
    """Run the scheduler alone, as one part of a larger installation."""
    start_django()
    Scheduler(scheduled_tasks()).run()
