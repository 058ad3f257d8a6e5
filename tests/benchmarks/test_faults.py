import json
import subprocess
import sys

from tests.browser.server import ROOT


def test_nothing_is_lost_through_one_fault_of_each_kind():
    options = ["--faults", "6", "--setup", "embedded", "--no-train"]
    command = [sys.executable, "-m", "benchmarks.faults", *options]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    result = json.loads(run.stdout.splitlines()[-1])
    assert (result["lost"], result["duplicated"], result["stranded"]) == (0, 0, 0)
    assert result["answers_acknowledged_during_faults"] > 0
    assert result["background_jobs_done"] > 0
