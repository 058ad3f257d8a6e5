"""Jobs for simulated workers, and what comes of them."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any
from uuid import uuid4

from benchmarks.labelling.words import Sample
from dropturk.accounts.models import Pool, User
from dropturk.accounts.privacy import Privacy
from dropturk.base.work import Status
from dropturk.datasets.crops import store_crops
from dropturk.datasets.models import Crop, Dataset, Document, Flag, Label, Origin, Split
from dropturk.demo.simulation import Behaviour, simulate, simulated_workers, tempting, typing_as
from dropturk.jobs.actions import create_job, review
from dropturk.jobs.kinds.protocol import Reply
from dropturk.jobs.models import Decision, Job, Lease, Task, Template
from dropturk.jobs.outcomes import record_decisions
from dropturk.jobs.upkeep import keep_up
from dropturk.jobs.workers import gold
from dropturk.quality.typists import TEN_TYPISTS
from dropturk.registry.serving import live_model

# As an import makes them. They get no suggestion and no model vote.
TEST_SHARE = 0.2
CAREFUL = TEN_TYPISTS[0]
MISDEEDS: dict[str, Behaviour] = {
    "junk": typing_as(TEN_TYPISTS[-1]),
    "flagging": lambda lease, *_: Reply(lease.pk, flag=Flag.UNREADABLE, milliseconds=700),
    "rubber_stamping": lambda lease, truth, rng: _stamp(lease, truth, rng),
    "speed": lambda lease, truth, _: Reply(lease.pk, truth, milliseconds=60),
}


@dataclass
class Trial:
    job: Job
    workers: dict[User, Behaviour]
    truth: dict[int, str]
    rng: random.Random


def prepare(
    samples: Sequence[Sample],
    seed: int,
    *,
    known: int = 0,
    test_share: float = TEST_SHARE,
    suggests: bool = False,
    **settings: Any,
) -> Trial:
    """A job on the samples, of which `known` are imported with their truth, as gold."""
    rng, operator, name = random.Random(seed), User.objects.operator(), str(uuid4())
    gold.chance.seed(seed)
    dataset = Dataset.objects.create(name=name, privacy=Privacy.INTERNAL)
    document = Document.objects.create(
        dataset=dataset, uploader=operator, name=name, status=Status.DONE, due_at=None
    )
    model = live_model()
    crops = [
        Crop(
            document=document,
            reading=sample.reading,
            confidence=sample.confidence,
            read_by=model,
            split=Split.TEST if rng.random() < test_share else Split.TRAIN,
        )
        for sample in samples
    ]
    store_crops(crops, [sample.image for sample in samples])
    truth = {crop.pk: sample.truth for crop, sample in zip(crops, samples, strict=True)}
    gold_label = {"origin": Origin.IMPORTED, "gold": Decision.Gold.YES}
    chosen = rng.sample(list(truth), known)
    record_decisions(dataset.pk, [Decision(crop_id=n, text=truth[n], **gold_label) for n in chosen])
    template = Template.objects.create(name=name, flags=Flag.values, shows_suggestion=suggests)
    workers = simulated_workers(pool := Pool.objects.create(name=name))
    return Trial(
        create_job(operator, dataset, template, pool, name=name, **settings), workers, truth, rng
    )


def label_all(trial: Trial) -> dict[str, float]:
    """Run the job to its end. Gold answers and reviews count as answers."""
    job, truth, rng = trial.job, trial.truth, trial.rng
    while job.progress.open:
        step = job.progress.answers + 2000 if job.lets_model_pass else float("inf")
        simulate(job, trial.workers, truth, rng=rng, until=step - job.progress.answers)
        keep_up(job)
        job.progress.refresh_from_db()
    disputes = list(job.tasks.filter(state=Task.State.REVIEW))
    for task in disputes:
        assert task.crop
        text = truth[task.crop.pk]
        review.decide(job.owner, task, CAREFUL.types(text, tempting(text, task.crop.reading), rng))

    job.progress.refresh_from_db()
    labels = Label.objects.filter(crop__document__dataset=job.dataset).exclude(
        origin=Origin.IMPORTED
    )
    right = sum(label.text == truth[label.pk] for label in labels)
    tests = [label.text == truth[label.pk] for label in labels.filter(crop__split=Split.TEST)]
    return ({"test_sample_accuracy": 100 * fmean(tests)} if tests else {}) | {
        "accuracy": 100 * right / job.progress.tasks,
        "estimated_accuracy": 100 * (job.progress.estimated_accuracy or 0),
        "answers_per_word": (job.progress.answers + len(disputes)) / job.progress.tasks,
    }


def majority_of_three(samples: Sequence[Sample], seed: int) -> dict[str, float]:
    """The usual recipe, with the same ten workers. A three-way tie goes to the first answer."""
    rng = random.Random(seed)

    def is_right(sample: Sample) -> bool:
        lure = tempting(sample.truth, sample.reading)
        typed = [typist.types(sample.truth, lure, rng) for typist in rng.sample(TEN_TYPISTS, 3)]
        return Counter(typed).most_common(1)[0][0] == sample.truth

    return {"accuracy": 100 * fmean(map(is_right, samples)), "answers_per_word": 3}


def catch(samples: Sequence[Sample], seed: int, misdeed: str, known: int) -> tuple[int | None, int]:
    """With the tenth worker misbehaving: their answers until paused, and careful workers paused."""
    drawn = random.Random(seed).sample(samples, 500)
    trial = prepare(drawn, seed, known=known, suggests=misdeed == "rubber_stamping")
    *honest, culprit = trial.workers
    trial.workers[culprit] = MISDEEDS[misdeed]
    simulate(trial.job, trial.workers, trial.truth, rng=trial.rng, batch=5)
    paused = dict(trial.job.worker_records.exclude(paused_at=None).values_list("worker", "answers"))
    return paused.get(culprit.pk), sum(worker.pk in paused for worker in honest[:5])


def _stamp(lease: Lease, truth: str, rng: random.Random) -> Reply:
    """Accept any suggestion, and type with care where there is none."""
    if lease.suggestion:
        return Reply(lease.pk, lease.suggestion, milliseconds=500)
    return typing_as(CAREFUL)(lease, truth, rng)
