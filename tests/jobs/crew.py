"""A job and its workers, for tests that play a few answers through it."""

from django.utils import timezone

from dropturk.accounts.models import Role
from dropturk.datasets.models import Label, Origin
from dropturk.jobs.actions import create_job
from dropturk.jobs.answering import submit
from dropturk.jobs.kinds.protocol import Reply
from dropturk.jobs.leasing import lease
from dropturk.jobs.models import Lease, Progress, Standing, Task, Template
from dropturk.jobs.models.totals import Shift
from tests.factories import make_page, make_pool, make_user

FLAGS = ["misoriented", "non_english", "unreadable", "blank", "bad_crop"]


def start(dataset, people=3, *, kind="transcribe", suggests=False, pool=None, **settings):
    """A job on the data set's crops, and its workers."""
    pool = pool or make_pool(*(make_user(Role.ANNOTATOR) for _ in range(people)))
    template, _ = Template.objects.get_or_create(
        name=f"{kind} {suggests}", kind=kind, shows_suggestion=suggests, defaults={"flags": FLAGS}
    )
    manager = next(person for person in dataset.staff.all() if person.has_role(Role.MANAGER))
    job = create_job(manager, dataset, template, pool, name="Words", **settings)
    return job, list(pool.members.order_by("pk"))


def words(count, prefix="word"):
    return [f"{prefix}{n}" for n in range(count)]


def add_gold(dataset, texts):
    crops = list(make_page(dataset, texts).crops.order_by("position"))
    Label.objects.bulk_create(
        Label(crop=crop, text=crop.reading, origin=Origin.IMPORTED, is_gold=True) for crop in crops
    )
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


def standing_of(worker, job):
    return Standing.objects.get(job=job, worker=worker)


def assert_books_balance(job):
    """The running totals equal a recount, and every open task can still be answered."""
    progress, tasks = Progress.objects.get(job=job), job.tasks.exclude(state=Task.State.GOLD)
    done = tasks.filter(state=Task.State.DONE)
    assert (progress.tasks, progress.done) == (tasks.count(), done.count())
    assert progress.in_review == tasks.filter(state=Task.State.REVIEW).count()
    assert progress.held == tasks.filter(state=Task.State.HELD).count()
    assert abs(progress.confidence - sum(task.confidence for task in done)) < 1e-6
    assert progress.blind_done == sum(bool(task.crop and task.crop.is_blind) for task in done)
    assert sum(progress.flags.values()) == done.exclude(flag="").count()
    wanted = set(tasks.filter(places__is_wanted=True))
    in_review = set(tasks.filter(state=Task.State.REVIEW))
    assert wanted - in_review == set(tasks.filter(state=Task.State.OPEN))
    for standing in job.standings.all():
        theirs = job.answers.filter(worker=standing.worker_id)
        earned = list(theirs.exclude(credit=None).values_list("credit", flat=True))
        shifts = Shift.objects.filter(job=job, worker=standing.worker_id)
        assert standing.judged == len(earned) == sum(shift.judged for shift in shifts)
        assert abs(standing.right - sum(earned)) < 1e-6
        assert standing.answers == theirs.values("lease").distinct().count()
