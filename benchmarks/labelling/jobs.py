"""Jobs for simulated workers, and what comes of them."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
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

# As an import makes it. The job draws its test samples from this side.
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
    shared: float = CAREFUL.shared,
    **settings: Any,
) -> Trial:
    """A job on the samples, of which `known` are imported with their truth, as gold.

    `shared` is the share of the workers' mistakes that are a word's one tempting misreading.
    """
    rng, operator, name = random.Random(seed), User.objects.operator(), str(uuid4())
    gold.chance.seed(seed)
    random.seed(f"queue {seed}")  # On SQLite, this is what shuffles the tasks.
    dataset = Dataset.objects.create(name=name, privacy=Privacy.INTERNAL)
    document = Document.objects.create(
        dataset=dataset,
        uploader=operator,
        name=name,
        kind=Document.Kind.CROPS,
        status=Status.DONE,
        due_at=None,
    )
    model = live_model()
    crops = [
        Crop(
            document=document,
            name=f"{number}.jpg",
            reading=sample.reading,
            confidence=sample.confidence,
            read_by=model,
            split=Split.TEST if rng.random() < test_share else Split.TRAIN,
        )
        for number, sample in enumerate(samples)
    ]
    store_crops(crops, [sample.image for sample in samples])
    truth = {crop.pk: sample.truth for crop, sample in zip(crops, samples, strict=True)}
    gold_label = {"origin": Origin.IMPORTED, "gold": Decision.Gold.YES}
    chosen = rng.sample(list(truth), known)
    record_decisions(dataset.pk, [Decision(crop_id=n, text=truth[n], **gold_label) for n in chosen])
    template = Template.objects.create(name=name, flags=Flag.values, shows_suggestion=suggests)
    people = simulated_workers(pool := Pool.objects.create(name=name))
    workers = {
        person: typing_as(replace(typist, shared=shared))
        for person, typist in zip(people, TEN_TYPISTS, strict=True)
    }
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
    blind = labels.filter(crop__in=Crop.objects.test_samples())
    tests = [label.text == truth[label.pk] for label in blind]
    return ({"test_sample_accuracy": 100 * fmean(tests)} if tests else {}) | {
        "accuracy": 100 * right / job.progress.tasks,
        "estimated_accuracy": 100 * (job.progress.estimated_accuracy or 0),
        "answers_per_word": (job.progress.answers + len(disputes)) / job.progress.tasks,
        "learnt_share": 100 * job.progress.shared_mistakes,
    }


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
