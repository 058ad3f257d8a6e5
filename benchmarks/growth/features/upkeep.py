"""The audit log, regular work, checks, backups and erasure."""

from django.core.files.storage import default_storage
from django.urls import reverse
from django.utils import timezone

from benchmarks.growth import filling
from benchmarks.growth.stage import Stage
from dropturk.ops.backup import rows
from dropturk.ops.schedule import scheduled_tasks
from dropturk.workflows import retention


def audit(stage: Stage) -> None:
    document = stage.labelled.documents.latest("pk")
    stage.time_page("Show an audit log of 10,000 events", "audit:log")
    stage.time_page("Search it", "audit:log", q="launched")
    stage.time_page("Ask who has seen a document", "audit:document", document.pk)
    with stage.timing("Download the log", "page", grows=True):
        stage.send("get", reverse("audit:export"))


def checks(stage: Stage) -> None:
    assert stage.labelled
    # Notifications take a few queries for each person, and are timed apart.
    tasks = [task for task in scheduled_tasks() if ".notifications." not in task.name]
    for _ in range(2):  # The first round finds what the other groups left.
        with stage.timing("Run each regular task, with nothing to do", "schedule"):
            for task in tasks:
                task()
    with stage.timing("Check every label and total", "command", grows=True):
        stage.command("check")


def backups(stage: Stage) -> None:
    assert stage.labelled
    with stage.timing("Back all of it up", "command", grows=True):
        stage.command("backup", stage.folder / "backup.zip")
    with stage.timing("Restore it", "command", grows=True):
        stage.command("restore", stage.folder / "backup.zip", "--replace")
    for name in rows.file_names(rows.LIVE):
        default_storage.delete(name)
    with stage.timing("Restore it when its files are lost too", "command", grows=True):
        stage.command("restore", stage.folder / "backup.zip", "--replace")
    filling.analyse()


def removals(stage: Stage) -> None:
    dataset = stage.labelled
    with stage.timing("Tighten the data set's class", "API"):
        stage.post(f"datasets/{dataset.pk}/reclassify", privacy="internal")
    first, second = dataset.documents.order_by("pk")[:2]
    stage.time_list("Ask what a withdrawal would erase", f"documents/{first.pk}/withdrawal")
    with stage.timing("Withdraw a document, and its exports", "page"):
        stage.submit("datasets:withdraw", first.pk)
    with stage.timing("Withdraw a document", "API"):
        stage.send("delete", f"/api/v1/documents/{second.pk}")
    stage.post(
        f"datasets/{dataset.pk}/set-expiry", expires_at=timezone.now().isoformat(), erase_now=True
    )
    with stage.timing("Empty the expired data set", "schedule", grows=True):
        retention.erase_withdrawn()
    assert not dataset.documents.exists()
