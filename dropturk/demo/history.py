"""A week of simulated work on a job, so that a demo's dashboards have something to show."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import cycle

from django.db import transaction
from django.utils import timezone

from dropturk.accounts.actions import sign_nda
from dropturk.accounts.models import Nda, Signature, User
from dropturk.datasets.models import Flag, Label, Origin
from dropturk.demo.simulation import Behaviour, simulate, simulated_workers, typing_as
from dropturk.jobs.kinds.protocol import Reply
from dropturk.jobs.models import Decision, Job, JobTotals, Lease, Task
from dropturk.jobs.outcomes import record_decisions
from dropturk.quality.misreadings import misreading
from dropturk.quality.typists import Typist

# Each day's share of the work, ending with today.
DAYS = (2, 3, 4, 3, 4, 5, 5)
LEFT_OPEN = 1 / 3
ANSWERS_A_WORD = 1.5
GOLD_SHARE, DISPUTED_SHARE, FLAGGED_SHARE = 0.05, 0.011, 0.008
# Long enough ago that the simulated clock never runs past the real one.
LAST_START = timedelta(minutes=20)


@dataclass(frozen=True)
class HardWords:
    """Crops on which every simulated worker stumbles, whatever their usual accuracy."""

    # Each new answer reads one letter in yet another way.
    disputed: dict[int, Iterator[str]]
    flagged: dict[int, Flag]

    def hamper(self, behaviour: Behaviour) -> Behaviour:
        def reply(lease: Lease, truth: str, rng: random.Random) -> Reply:
            crop, milliseconds = lease.task.crop_id or 0, rng.randint(2500, 7000)
            if flag := self.flagged.get(crop) or (not truth and Flag.BAD_CROP):
                return Reply(lease.pk, flag=flag, milliseconds=milliseconds)
            if crop in self.disputed:
                text = next(self.disputed[crop])
                return Reply(lease.pk, text, milliseconds=milliseconds)
            return behaviour(lease, truth, rng)

        return reply


@transaction.atomic
def add_history(job: Job, truth: Mapping[int, str], seed: int = 0) -> None:
    """Work through two thirds of a new job, by the same leasing and answering as real people.

    `truth` maps crop ids to their text; other crops are flagged. The workers, who join the job's
    pool, are marked as simulated. On the last day one of them tires and a junk typist arrives.
    """
    assert job.pool
    rng, now = random.Random(seed), timezone.now()
    job.created_at = now - timedelta(days=len(DAYS) - 1, hours=1)
    job.save(update_fields=["created_at"])
    crew = simulated_workers(job.pool)
    sign_for(list(crew))

    queue = (
        job.tasks.filter(state=Task.State.OPEN)
        .order_by("pk")
        .values_list("crop", "crop__confidence")
    )
    sureness = {crop: confidence for crop, confidence in queue if truth.get(crop)}
    crops = list(sureness)
    import_gold(job, crops[len(crops) - int(GOLD_SHARE * len(crops)) :], truth, rng)
    # The first half of the queue is sure to be reached.
    doubtful_first = sorted(crops[: len(crops) // 2], key=sureness.__getitem__)
    hard = hard_words(doubtful_first, len(crops), truth)

    *regulars, junk = crew
    workers = {worker: hard.hamper(crew[worker]) for worker in regulars}
    texts = defaultdict(str, truth)
    for day, share in enumerate(DAYS):
        days_ago = len(DAYS) - 1 - day
        if not days_ago:
            workers[regulars[-2]] = hard.hamper(typing_as(Typist("tired", 0.6)))
            workers = {junk: crew[junk], **workers}
        progress = JobTotals.objects.get(job=job)
        words = (progress.open - LEFT_OPEN * progress.tasks) * share / sum(DAYS[day:])
        start = now - timedelta(days=days_ago) - LAST_START
        simulate(job, workers, texts, rng=rng, start=start, until=ANSWERS_A_WORD * words // 1)


def sign_for(workers: Sequence[User]) -> None:
    if nda := Nda.objects.order_by("pk").last():
        signed = set(Signature.objects.in_force().values_list("user", flat=True))
        for worker in workers:
            if worker.pk not in signed:
                sign_nda(worker, nda, worker.name)


def import_gold(
    job: Job, crops: Sequence[int], truth: Mapping[int, str], rng: random.Random
) -> None:
    """One label is made wrong, so that good workers bring it under suspicion."""
    gold = {"origin": Origin.IMPORTED, "gold": Decision.Gold.YES}
    decisions = [Decision(crop_id=pk, text=truth[pk], **gold) for pk in crops]
    # The first to be stocked is the first that everyone is asked.
    for decision in decisions[:1]:
        decision.text = misreading(decision.text, rng)
    for batch in (decisions[:1], decisions[1:]):
        record_decisions(job.dataset_id, batch)
    Label.objects.filter(crop__in=crops).update(labelled_at=job.created_at)


def hard_words(doubtful_first: Sequence[int], total: int, truth: Mapping[int, str]) -> HardWords:
    flagged, disputed = int(FLAGGED_SHARE * total), int(DISPUTED_SHARE * total)
    flags = (Flag.UNREADABLE, Flag.BAD_CROP, Flag.UNREADABLE)
    return HardWords(
        disputed={crop: variants(truth[crop]) for crop in doubtful_first[flagged:][:disputed]},
        flagged={crop: flags[n % len(flags)] for n, crop in enumerate(doubtful_first[:flagged])},
    )


def variants(text: str) -> Iterator[str]:
    middle = len(text) // 2
    rivals = "385690" if text[middle].isdigit() else "OCEGQD" if text.isupper() else "oceaun"
    letters = rivals.replace(text[middle], "")
    return cycle(text[:middle] + letter + text[middle + 1 :] for letter in letters)
