"""Choosing a batch for one person: the next slots in their queue, with tests mixed in."""

from django.db.models import QuerySet

from dropturk.jobs import queries
from dropturk.jobs.dispatch.queue import Queue
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.models import AnswerSlot, Lease
from dropturk.jobs.workers import gold


def draw(queue: Queue, count: int) -> list[Lease]:
    """Unsaved leases."""
    job, kind = queue.job, KINDS[queue.job.template.kind]
    queue.move_starts()
    slots = queue.free(count)
    is_tested = bool(slots and job.pool_id and kind.is_voted and not queue.barred_because)
    tests = gold.tests_among(len(slots), queue.record) if is_tested else 0
    golden = _gold_slots(queue, tests)
    slots = slots[: count - len(golden)] + golden
    gold.chance.shuffle(slots)
    if job.shows_page:
        slots.sort(key=_place_on_page)

    leases = [_lease_on(slot, queue) for slot in slots]
    # A second opinion or an audit is worth most when it is typed blind.
    first = (x for x in leases if x.slot.lane != AnswerSlot.Lane.AGAIN and not x.task.is_audit)
    kind.suggest(job, list(first))
    # Suggestions may be scarce later, so a strong suspicion is settled with those at hand.
    is_suspected = is_tested and queue.record.failed_lately >= gold.SUSPECTED
    gold.plant(job, leases, len(leases) if is_suspected else tests, kind.screen)
    return leases


def draw_practice(queue: Queue, count: int) -> list[Lease]:
    """Unsaved leases for what is left of a person's qualification round."""
    if queue.barred_because or not queue.has_any():  # With no work to follow, no gold is shown.
        return []
    due = queue.job.qualification - queue.record.practice_answers - practice_in_hand(queue).count()
    leases = [_lease_on(slot, queue) for slot in _gold_slots(queue, min(count, due))]
    for lease in leases:
        lease.is_practice = True
    KINDS[queue.job.template.kind].suggest(queue.job, leases)
    return leases


def practice_in_hand(queue: Queue) -> QuerySet[AnswerSlot]:
    return AnswerSlot.objects.held_by(queue.worker.pk, queue.job, queue.now)


def _gold_slots(queue: Queue, count: int) -> list[AnswerSlot]:
    """Unsaved slots on gold that this person has not met."""
    if count <= 0:
        return []
    job = queue.job
    if KINDS[job.template.kind].gives_values:
        chosen = list(gold.unmet_gold_pages(queue.worker, job, queue.now)[:count])
    else:
        chosen = queries.unmet_gold(
            queue.worker, job, queue.now, most=count, is_outside=job.is_outside
        )
    return [AnswerSlot(job=job, task=task, lane=AnswerSlot.Lane.GOLD) for task in chosen]


def _place_on_page(slot: AnswerSlot) -> tuple[int, int, int]:
    crop = slot.task.crop
    return (crop.page_id or 0, crop.line, crop.position) if crop else (0, 0, 0)


def _lease_on(slot: AnswerSlot, queue: Queue) -> Lease:
    return Lease(task=slot.task, slot=slot, worker_id=queue.worker.pk, leased_at=queue.now)
