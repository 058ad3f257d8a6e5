"""Testing workers with tasks whose answer is known: gold, and planted wrong suggestions."""

import random
from collections.abc import Sequence

from dropturk.jobs.kinds.verify import spoil
from dropturk.jobs.models import Job, Lease, Task, WorkerRecord
from dropturk.quality.workers import gold_rate

# In a job that shows suggestions, this share of the gold gets a planted one.
PLANTED_SHARE = 0.7
# Spoiling a doubtful reading might make it right, and blame the person who then accepts it.
SURE_ENOUGH_TO_SPOIL = 0.8
# From this many recent failures on, every suggestion that a worker gets may be a planted one.
SUSPECTED = 6

chance = random.Random()


def tests_among(count: int, record: WorkerRecord) -> int:
    """How many of a worker's next tasks should test them."""
    rate = gold_rate(record.answers, record.tally, record.failed_lately)
    return int(rate * count + chance.random())


def plant(job: Job, leases: Sequence[Lease], tests: int) -> None:
    """Spoil up to `tests` suggestions: on gold, and on ordinary tasks where gold falls short."""
    for lease in sorted(leases, key=lambda lease: lease.task.state != Task.State.GOLD):
        crop, is_gold = lease.task.crop, lease.task.state == Task.State.GOLD
        if not (tests and crop and lease.suggestion):
            continue
        if is_gold:
            right, is_chosen = crop.label.text, chance.random() < PLANTED_SHARE
        else:
            right, is_chosen = lease.suggestion, crop.confidence >= SURE_ENOUGH_TO_SPOIL
        if is_chosen and (wrong := spoil(right, job.template.allowed_characters)) != right:
            lease.suggestion, lease.is_planted = wrong, True
            tests -= 1
