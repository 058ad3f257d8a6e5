"""`dropturk check --repair` mends what the released version got wrong after an undo.

`writing/damaged.py` made the backup, with a data set and a job for each fault.
"""

from datetime import timedelta
from decimal import Decimal
from pathlib import Path

from django.db.models import F

from dropturk.datasets.models import Crop, Label
from dropturk.jobs.models import Job
from dropturk.marketplaces.models import Visit
from dropturk.scans.models import DonationProgramme, ScanPage
from tests.browser.server import Server

DAMAGED = Path(__file__).with_name("5c7af5b") / "damaged.zip"


def test_the_damage_is_found_and_mended(tmp_path, django_db_blocker):
    site = Server(tmp_path / "home")
    assert site.run("restore", DAMAGED).returncode == 0
    with django_db_blocker.unblock(), site.database():
        # As on a site that ran on for an hour: the check excuses a label that is on its way.
        DonationProgramme.objects.update(returned_until=F("returned_until") + timedelta(hours=1))

    found = site.run("check")
    assert found.returncode == 1
    assert {line.partition(":")[0] for line in found.stdout.splitlines()} >= {
        "Paid twice",
        "Crowd batch",
        "Turned typo",
        "Undone flags",
        "Misoriented label",
        "Untyped gold",
        "Paused twice",
        "Withdrawn document",
    }
    assert "does not show the labels of its donated words" in found.stdout
    repaired = site.run("check", "--repair")
    assert repaired.returncode == 0, repaired.stdout + repaired.stderr
    assert site.run("check").stdout == "Everything agrees.\n"

    with django_db_blocker.unblock(), site.database():
        jobs = {job.name: job for job in Job.objects.select_related("progress")}

        def labels_in(name):
            labels = Label.objects.filter(crop__document__dataset=jobs[name].dataset_id)
            return list(labels.order_by("pk").values_list("text", "is_gold"))

        assert jobs["Paid twice"].progress.spent == Decimal("0.02")
        assert list(Visit.objects.values_list("answers", "is_complete")) == [(1, False)]
        assert labels_in("Turned typo") == [("Total", False)]
        assert labels_in("Undone flags") == [("Date", False), ("Name", False)]
        undone = Crop.objects.filter(document__dataset=jobs["Undone flags"].dataset_id)
        assert set(undone.values_list("rotation", "is_script_named")) == {(0, False)}
        assert jobs["Misoriented label"].progress.open == 1
        assert labels_in("Untyped gold") == [("Pond", False)]
        assert sum(hour.closed for hour in jobs["Paused twice"].hourly_work.all()) == 3
        assert jobs["Withdrawn document"].progress.answers_per_word == 1
        assert ScanPage.objects.get().labels == {}
