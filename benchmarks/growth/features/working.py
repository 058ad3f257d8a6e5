"""Jobs, and the people who work in them."""

from django.core.files.base import ContentFile
from django.utils import timezone

from benchmarks.growth import filling
from benchmarks.growth.receiver import receiver
from benchmarks.growth.stage import Stage
from dropturk.accounts.pools import create_pool
from dropturk.base.work import Status
from dropturk.notifications.tasks import gather_waiting_work
from dropturk.questions.models import Question
from dropturk.scans.models import Scan
from dropturk.webhooks.tasks import deliver


def invitations(stage: Stage) -> None:
    pool = create_pool(stage.user, f"Invited {stage.size}")
    addresses = [f"annotator-{stage.size}-{n}@example.com" for n in range(100 * stage.size)]
    sheet = ContentFile("\n".join(["email", *addresses]).encode(), "people.csv")
    with stage.timing("Invite 100 people from a table", "API", grows=True):
        stage.upload(f"pools/{pool.pk}/invite", file=sheet)
    stage.time_page("Show their pool", "people:pool", pool.pk)
    stage.time_page("List people", "people:index")
    stage.time_list("List invitations", "invitations")


def jobs(stage: Stage) -> None:
    job, worker = stage.job, stage.job.worker_records.earliest("pk").worker_id
    stage.time_page("Show the home page", "home:home")
    stage.time_page("Show a job of 10,000 tasks", "jobs:detail", job.pk)
    stage.time_page("Show its settings and ways to end", "jobs:settings", job.pk)
    stage.time_page("Count its new words", "jobs:new_words", job.pk)
    stage.time_list("List its tasks", "tasks", job=job.pk)
    stage.time_list("List its open tasks: none", "tasks", job=job.pk, state="open")
    stage.time_page("Show its disputes", "review:queue", job.pk)
    stage.time_page("Show its 10 workers", "workers:list")
    stage.time_page("Show one of them", "workers:detail", worker)
    with stage.timing("Revise its guidelines", "API"):
        stage.post(f"guidelines/{job.pk}/revise", instructions="Type what you see.")

    dataset = stage.filled("Unlabelled", pages=5 * stage.size)
    with stage.timing("Start a job on 1,000 words", "API", grows=True):
        pk = stage.post("jobs", name="Brief", dataset=dataset.pk, pool=None)["id"]
    with stage.timing("End it", "API", grows=True):
        stage.post(f"jobs/{pk}/end")
    with stage.timing("Delete it", "API", grows=True):
        stage.send("delete", f"/api/v1/jobs/{pk}")


def questions(stage: Stage) -> None:
    answers = stage.job.answers.select_related("task").order_by("pk")[: 50 * stage.size]
    *_, last = Question.objects.bulk_create(
        Question(job=a.job, task=a.task, crop_id=a.task.crop_id, worker=a.worker, text="Which?")
        for a in answers
    )
    stage.time_page("List 50 questions", "questions:list")
    stage.time_list("List 50 questions", "questions", is_waiting=True)
    with stage.timing("Answer one", "API"):
        stage.post(f"questions/{last.pk}/answer", reply="As printed.")


def pay(stage: Stage) -> None:
    record = stage.job.worker_records.earliest("pk")
    with stage.timing("Give a bonus", "API"):
        stage.post("adjustments", standing=record.pk, reason="bonus", pay="5", note="Thanks")
    stage.time_page("Show what 10 workers are owed", "payroll:index", grows=True)
    with stage.timing("Close their pay period", "API", grows=True):
        pk = stage.post("pay-periods", last_day=timezone.localdate().isoformat())["id"]
    stage.time_page("Show the period", "payroll:period", pk, grows=True)
    stage.time_list("List its statements", "statements", period=pk, grows=True)
    with stage.timing("Mark it as paid", "API", grows=True):
        stage.post(f"pay-periods/{pk}/mark-paid")
    with stage.signed_in_as(record.worker):
        stage.time_page("Show a worker their work and pay", "my_work:index")


def notifications(stage: Stage) -> None:
    assert stage.job
    with stage.timing("Gather 10 workers' notifications", "schedule", grows=True):
        gather_waiting_work()
    stage.time_page("Count the unread ones", "notifications:count")
    stage.time_page("List notifications", "notifications:list")
    stage.time_list("List notifications", "notifications")


def webhooks(stage: Stage) -> None:
    assert stage.job
    with receiver() as url:
        stage.post("allowed-origins", origin=url)
        pk = stage.post("webhooks", url=url, topics=["import", "job", "export", "scan"])["id"]
        with stage.timing("Look for events, and find none", "schedule"):
            deliver()
        finished = {"finished_at": timezone.now(), "notes": [], **filling.FINISHED}
        Scan.objects.bulk_create(Scan(owner=stage.user, **finished) for _ in range(10 * stage.size))
        deliveries = stage.user.webhooks.get().deliveries
        with stage.timing("Deliver 10 events", "schedule", grows=True):
            deliver()
            while deliveries.filter(status=Status.WAITING, attempts=0).exists():
                deliver()
        assert deliveries.filter(status=Status.DONE).count() == 10 * stage.size
    stage.time_page("Show the webhook", "webhooks:detail", pk)
    stage.time_list("List its deliveries", "deliveries", webhook=pk)
    stage.send("delete", f"/api/v1/webhooks/{pk}")
