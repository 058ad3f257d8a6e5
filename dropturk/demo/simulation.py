"""Simulated workers, driven through the same leasing and answering as real ones."""

import heapq
import random
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta

from django.utils import timezone

from dropturk.accounts.models import Pool, Role, User
from dropturk.base.text import UNREAD_CHARACTER
from dropturk.jobs.answers import submit
from dropturk.jobs.dispatch import Supply, lease
from dropturk.jobs.kinds.protocol import Reply
from dropturk.jobs.kinds.transcribe import crop_of
from dropturk.jobs.models import Job, Lease
from dropturk.quality.misreadings import misreading
from dropturk.quality.typists import TEN_TYPISTS, Typist

# What a simulated worker does with a lease, given what its crop really says.
Behaviour = Callable[[Lease, str, random.Random], Reply]
WAIT = timedelta(seconds=20)


def tempting(truth: str, reading: str) -> str:
    """The mistake that people share on a crop: the model's own, where the model is wrong."""
    can_be_typed = bool(reading) and UNREAD_CHARACTER not in reading
    return reading if can_be_typed and reading != truth else misreading(truth, random.Random(truth))


def typing_as(typist: Typist) -> Behaviour:
    def reply(lease: Lease, truth: str, rng: random.Random) -> Reply:
        text = typist.types(truth, tempting(truth, crop_of(lease).reading), rng)
        pace = rng.lognormvariate(0, 0.3) * typist.slowness
        return Reply(lease.pk, text, milliseconds=int(pace * (900 + 200 * len(text))))

    return reply


def simulated_workers(pool: Pool) -> dict[User, Behaviour]:
    """Put ten simulated workers in a pool: five careful, three hurried, one careless, one junk."""
    workers = {}
    for typist in TEN_TYPISTS:
        defaults = {
            "name": f"Simulated {typist.name.replace('-', ' ')}",
            "roles": [Role.ANNOTATOR],
            "is_simulated": True,
            "password": "!",
        }
        user, _ = User.objects.get_or_create(defaults, email=f"{typist.name}@simulated.invalid")
        workers[user] = typing_as(typist)
    pool.members.add(*workers)
    return workers


def simulate(
    job: Job,
    workers: Mapping[User, Behaviour],
    truth: Mapping[int, str],
    *,
    rng: random.Random,
    start: datetime | None = None,
    until: float = float("inf"),
    batch: int = 10,
) -> datetime:
    """Let everyone work at once, on a simulated clock, until no work is left or `until` answers.

    `truth` maps crop ids to their text. Returns the clock's time at the end.
    """
    now = start or timezone.now()
    people = list(workers)
    agenda: list[tuple[datetime, int, list[Reply]]] = [
        (now + rng.random() * WAIT, index, []) for index in range(len(people))
    ]
    heapq.heapify(agenda)
    handed_out = 0
    stopped: set[int] = set()
    while agenda:
        now, index, replies = heapq.heappop(agenda)
        worker = people[index]
        submit(worker, job, replies, now)
        if handed_out >= until:
            continue
        drawn = lease(worker, job, int(min(batch, until - handed_out)), now)
        ids = [item["lease"] for item in drawn.items]
        leases = Lease.objects.select_related("task__crop").in_bulk(ids)
        replies = [workers[worker](leases[pk], truth[crop_of(leases[pk]).pk], rng) for pk in ids]
        handed_out += len(replies)
        if replies:
            spent = timedelta(milliseconds=sum(reply.milliseconds for reply in replies))
            heapq.heappush(agenda, (now + spent, index, replies))
            # These answers may open second opinions for those who had run out.
            resting = set(range(len(people))) - {who for _, who, _ in agenda} - stopped
            for who in sorted(resting):
                heapq.heappush(agenda, (now + spent + WAIT, who, []))
        elif drawn.supply in (Supply.PAUSED, Supply.BARRED):
            stopped.add(index)
    return now
