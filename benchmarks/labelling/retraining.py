"""Retraining in the middle of a job, through the product's own run, gate and re-reading."""

from statistics import fmean

from celery import current_app

from benchmarks.labelling.jobs import Trial
from dropturk.datasets.models import Crop
from dropturk.demo.simulation import simulate
from dropturk.training import running
from dropturk.training.actions import start_run

DONE_FIRST = 1 / 3
TRAINER = running.TRAINER


def label_some_and_retrain(trial: Trial, steps: int) -> dict[str, float]:
    """Label a third of the job, and train on those labels, mistakes and all."""
    job = trial.job
    while job.progress.done < DONE_FIRST * job.progress.tasks:
        simulate(job, trial.workers, trial.truth, rng=trial.rng, until=job.progress.tasks // 50)
        job.progress.refresh_from_db()
    left = Crop.objects.not_blind().filter(document__dataset=job.dataset, label=None)

    def percent_read_right() -> float:
        return 100 * fmean(crop.reading == trial.truth[crop.pk] for crop in left.all())

    before = percent_read_right()
    # Steps and not minutes, so that the figures do not depend on the machine's speed.
    running.TRAINER = (*TRAINER, "--steps", str(steps), "--threads", "1")
    current_app.conf.task_always_eager = current_app.conf.task_eager_propagates = True
    run = start_run(job.owner, [job.dataset], rereads=True)
    run.refresh_from_db()
    assert run.model, run.message
    result = run.model.comparisons.get().result
    assert result
    return {
        "gate_gain": 100 * result.gain,
        "gate_margin": 100 * result.noise,
        "rest_read_right_before": before,
        "rest_read_right_after": percent_read_right(),
    }
