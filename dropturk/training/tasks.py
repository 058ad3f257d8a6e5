from celery import shared_task

from dropturk.base.work import perform
from dropturk.training import automation, comparing, rereading, running
from dropturk.training.models import Comparison, Rereading, Run


@shared_task
def train(run_id: int) -> None:
    perform(Run, run_id, running.train)


@shared_task
def compare(comparison_id: int) -> None:
    def work(comparison: Comparison) -> None:
        comparing.compare(comparison)
        automation.begin_rereading(comparison)
        automation.begin_trial(comparison.challenger)

    perform(Comparison, comparison_id, work)


@shared_task
def reread(rereading_id: int) -> None:
    perform(Rereading, rereading_id, rereading.reread)


@shared_task
def catch_up_on_rereading() -> None:
    rereading.catch_up()


@shared_task
def follow_rules() -> None:
    automation.advance_trials()
    automation.start_due_runs()


@shared_task
def clear_workspaces() -> None:
    running.clear_workspaces()


SCHEDULE = {follow_rules: 60, catch_up_on_rereading: 60, clear_workspaces: 60}
