"""The examples in `docs/client.md`, each run as a program of its own."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

from dropturk.accounts.models import Role
from dropturk.jobs.models import Job
from tests.factories import make_pool, make_user, picture
from tests.jobs.crew import answer
from tests.samples import scan

MANUAL = Path(__file__).parents[2] / "docs/client.md"
LOOP, CROPS, ANY_ROUTE = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)


def run(example, meanwhile=lambda: None):
    env = {name: value for name, value in os.environ.items() if not name.startswith("DJANGO")}
    script = f"{example}\nimport sys\nassert 'django' not in sys.modules"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], env=env, text=True, **pipes) as program:
        while program.poll() is None:
            meanwhile()
            time.sleep(0.1)
        assert program.stderr.read() == ""
        return program.stdout.read()


def test_from_scans_through_a_job_to_an_export_and_a_pdf(site, owner):
    typists = [make_user(Role.ANNOTATOR, signed=True, is_simulated=True) for _ in range(3)]
    make_pool(*typists, name="Typists").managers.add(owner)
    Path("scans").mkdir()
    Path("scans/one.png").write_bytes(scan("Garden Bakery"))
    Path("receipt.jpg").write_bytes(scan("Corner Shop\nTotal 12.50"))

    def type_words():
        for job in Job.objects.all():
            for typist in typists:
                answer(typist, job, count=5)

    assert run(LOOP, type_words) == "2 words for 0.00\n12.50 Corner Shop\nTotal 12.50\n\n"
    assert any("Bakery" in path.read_text() for path in Path("receipts").rglob("*.jsonl"))
    assert Path("receipt.pdf").read_bytes().startswith(b"%PDF")


def test_from_labelled_crops_to_a_loaded_data_set_and_other_routes(site):
    Path("crops").mkdir()
    for name, text in {"a": "0012", "b": "NA", "c": "Café"}.items():
        Path(f"crops/{name}.png").write_bytes(picture(text))
    Path("labels.csv").write_text("file,text\na.png,0012\nb.png,NA\nc.png,Café\n")

    assert run(CROPS) == "['0012', 'Café', 'NA']\n"
    assert run(ANY_ROUTE).count("\n") == 3
    assert {label.origin for label in site.dataset("words").labels()} == {"reviewed"}
