"""An uploaded model folder is parsed only behind the sandbox's walls."""

import shutil
import subprocess
from contextlib import closing

import pytest

from dropturk.base.work import Status
from dropturk.registry.folders import upload_model
from dropturk.registry.serving import folder_of, reader_for
from dropturk.training import actions, comparing, running, tasks
from ocr_bridge import jail
from ocr_bridge.errors import BadFile
from ocr_bridge.pipeline import Reader
from tests.factories import picture
from tests.training.helpers import bundled_files, labelled_page, zipped

pytestmark = pytest.mark.privacy


@pytest.fixture
def uploaded(engineer):
    return upload_model(engineer, "Uploaded", zipped(bundled_files()))


def test_it_reads_although_only_a_jailed_child_opens_its_files(uploaded, tmp_path):
    assert reader_for(uploaded).recognize([picture("Total")])[0].text == "Total"

    broken = shutil.copytree(folder_of(uploaded), tmp_path / "broken")
    for path in broken.iterdir():
        path.write_bytes(b"damaged")
    # Starting succeeds, so the process that has no walls has parsed none of them.
    with closing(Reader(model=broken)) as reader, pytest.raises(BadFile, match="damaged"):
        reader.recognize([picture("Total")])


def test_it_is_trained_on_in_the_sandbox_and_so_are_its_descendants(
    engineer, dataset, uploaded, monkeypatch
):
    monkeypatch.setattr(running, "TRAINER", (*running.TRAINER, "--steps", "2"))
    monkeypatch.setattr(comparing, "compare", lambda comparison: None)
    labelled_page(dataset)
    run = actions.start_run(engineer, [dataset], parent=uploaded)
    tasks.train(run.pk)
    run.refresh_from_db()
    assert run.status == Status.DONE, run.message
    assert run.report["steps"] == 2
    assert run.model.is_untrusted


@pytest.mark.skipif(bool(jail.missing()), reason="needs the whole sandbox")
@pytest.mark.parametrize(
    ("code", "is_allowed"),
    [
        ("open('result', 'w').write('weights')", True),
        ("open('../secret').read()", False),
        ("open('../planted', 'w')", False),
        ("import os; os.symlink('../secret', 'model.json')", False),
        ("import os; os.environ['DROPTURK_HOME']", False),
        ("import socket; socket.socket()", False),
    ],
)
def test_a_confined_command_reaches_only_its_workspace(tmp_path, code, is_allowed):
    (tmp_path / "secret").write_text("payroll")
    (workspace := tmp_path / "workspace").mkdir()
    command = jail.confined("timeit", ["-n1", "-r1", code], jail.Policy(writable=(str(workspace),)))
    assert (subprocess.run(**command, capture_output=True).returncode == 0) == is_allowed
