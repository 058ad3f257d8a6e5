"""A job and its workers, for tests that play a few answers through it."""

from django.utils import timezone

from dropturk.accounts.models import Role
from dropturk.datasets import summaries
from dropturk.datasets.actions import routing_barrier
from dropturk.datasets.models import Label
from dropturk.jobs.actions import create_job
from dropturk.jobs.answers import submit
from dropturk.jobs.dispatch import lease
from dropturk.jobs.kinds.protocol import Reply
from dropturk.jobs.models import JobTotals, Lease, Task, Template, WorkerRecord
from dropturk.workflows.checking import differences
from tests.factories import give_label, make_page, make_pool, make_user

FLAGS = ["misoriented", "non_english", "unreadable", "blank", "bad_crop"]


def start(dataset, people=3, *, kind="transcribe", suggests=False, pool=None, **settings):
    """A job on the data set's crops, and its workers."""
    pool = pool or make_pool(*(make_user(Role.ANNOTATOR) for _ in range(people)))
    template, _ = Template.objects.get_or_create(
        name=f"{kind} {suggests}", kind=kind, shows_suggestion=suggests, defaults={"flags": FLAGS}
    )
    managers = [person for person in dataset.staff.all() if person.has_role(Role.MANAGER)]
    manager = min(managers, key=lambda person: bool(routing_barrier(person, dataset)))
    job = create_job(manager, dataset, template, pool, name="Words", **settings)
    return job, list(pool.members.order_by("pk"))


def words(count, prefix="word"):
    return [f"{prefix}{n}" for n in range(count)]


def add_gold(dataset, texts):
    crops = list(make_page(dataset, texts).crops.order_by("position"))
    for crop in crops:
        give_label(crop, crop.reading, is_gold=True)
    return crops


def take(worker, job, count=1):
    ids = [item["lease"] for item in lease(worker, job, count).items]
    leases = Lease.objects.select_related("task__crop").in_bulk(ids)
    return [leases[pk] for pk in ids]


def answer(worker, job, text=None, count=1, **reply):
    """Lease and answer: with `text`, else with the flag given, else as the model read it."""
    leases = take(worker, job, count)
    if text is None and "flag" in reply:
        text = ""
    replies = [Reply(x.pk, x.task.crop.reading if text is None else text, **reply) for x in leases]
    submit(worker, job, replies, timezone.now())
    return leases


def label_of(crop):
    return Label.objects.filter(crop=crop).first()


def record_of(worker, job):
    return WorkerRecord.objects.get(job=job, worker=worker)


def assert_consistent(job):
    """The product's own check finds nothing, and neither does a recount that shares no code."""
    assert [str(difference) for difference in differences(job.dataset)] == []
    summaries.write_missing()  # The next call then finds any change that forgets to delete one.
    totals = JobTotals.objects.get(job=job)
    tasks = job.tasks.exclude(state__in=[Task.State.GOLD, Task.State.CANCELLED])
    done = tasks.filter(state=Task.State.DONE)
    assert (totals.tasks, totals.done) == (tasks.count(), done.count())
    assert totals.in_review == tasks.filter(state=Task.State.REVIEW).count()
    assert totals.held == tasks.filter(state=Task.State.HELD).count()
    assert abs(totals.confidence - sum(task.confidence for task in done)) < 1e-6
    assert totals.blind_done == sum(bool(task.crop and task.crop.is_blind) for task in done)
    assert sum(totals.flags.values()) == done.exclude(flag="").count()
    assert totals.answers == job.answers.values("task", "worker").distinct().count()
    on_offer = job.tasks.filter(slots__is_wanted=True).exclude(state=Task.State.GOLD)
    assert set(on_offer) == set(tasks.filter(state=Task.State.OPEN))
    hours = list(job.hourly_work.all())
    assert sum(hour.closed for hour in hours) == done.exclude(answers=None).count()
    assert sum(hour.pay for hour in hours) == totals.spent
    for record in job.worker_records.all():
        theirs = job.answers.filter(worker=record.worker_id)
        earned = list(theirs.exclude(credit=None).values_list("credit", flat=True))
        erased = sum(entry.answers for entry in job.pay_entries.filter(worker=record.worker_id))
        assert record.judged == len(earned)
        assert record.judged == sum(h.judged for h in hours if h.worker_id == record.worker_id)
        assert abs(record.right - sum(earned)) < 1e-6
        assert record.answers == theirs.values("task").distinct().count() + erased
