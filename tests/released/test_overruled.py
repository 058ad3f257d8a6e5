"""After the upgrade, a task that a typed page overruled is as sure as the label that it left.

`writing/overruled.py` made the backup, with a data set and a job on words for each case.
"""

from pathlib import Path

import pytest

from dropturk.jobs.models import JobTotals, Task
from tests.browser.server import Server

OVERRULED = Path(__file__).with_name("5c7af5b") / "overruled.zip"


def test_tasks_and_totals_follow_the_labels(tmp_path, django_db_blocker):
    site = Server(tmp_path / "home")
    assert site.run("restore", OVERRULED).returncode == 0

    with django_db_blocker.unblock(), site.database():
        on_words = JobTotals.objects.filter(job__template__kind="transcribe")
        totals = on_words.get(job__name="Typed before the vote")
        retyped = Task.objects.filter(job__name="Typed after the vote", closed_by="page")
        assert [task.confidence for task in retyped] == [0.88, 0.88]
    # The word that the typist left out has no label to doubt.
    assert totals.confidence == pytest.approx(0.88 + 0.88 + 1)
    assert totals.blind_confidence == pytest.approx(0.88)
    assert site.run("check").stdout == "Everything agrees.\n"
