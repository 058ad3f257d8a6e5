import json
import subprocess
import sys

import psutil

from benchmarks.load.installation import installation
from dropturk.base.models import Erasure
from tests.browser.server import ROOT
from tests.ops.services import wait_until


def test_nothing_is_lost_through_one_fault_of_each_kind():
    options = ["--faults", "6", "--setup", "embedded", "--no-train"]
    command = [sys.executable, "-m", "benchmarks.faults", *options]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    result = json.loads(run.stdout.splitlines()[-1])
    assert (result["lost"], result["duplicated"], result["stranded"]) == (0, 0, 0)
    assert result["answers_acknowledged_during_faults"] > 0
    assert result["background_jobs_done"] > 0


def test_an_embedded_worker_outlives_the_killing_of_its_idle_processes(tmp_path, django_db_blocker):
    def erase_something():
        erasure = Erasure.objects.create(names=[])
        wait_until(lambda: not Erasure.objects.filter(pk=erasure.pk).exists())

    impatient = {"DJANGO_SETTINGS_MODULE": "benchmarks.load.impatient"}
    with django_db_blocker.unblock(), installation(**impatient) as server:
        erase_something()
        workers = psutil.Process(server.process.pid).children()
        (housekeeper,) = [worker for worker in workers if "housekeeping" in worker.cmdline()]
        for process in housekeeper.children():
            process.kill()
        erase_something()
