"""What the released version stored opens whole in this one."""

import json
import shutil
import subprocess
from contextlib import nullcontext

import pytest

from tests.browser.server import Server
from tests.ops.services import postgresql, program
from tests.released.contents import contents

# These are worked out whenever they are asked for, so a later version may do it better.
NOT_STORED = {"stage", "answers_per_word"}
# The release took a typed page, which nobody checks, to be certainly right.
CORRECTED = {
    "/jobs/3/progress/estimated_accuracy was 1.0 and is None",
    *(f"/labels/{index}/confidence was 1.0 and is 0.88" for index in (11, 12)),
    *(f"/crops/{index}/label/confidence was 1.0 and is 0.88" for index in (16, 17)),
}


@pytest.fixture(params=[lambda: nullcontext({}), postgresql], ids=["sqlite", "postgresql"])
def site(request, tmp_path):
    with request.param() as env:
        yield Server(tmp_path / "home", **env)


def test_a_home_is_upgraded_by_the_first_command(site, released, django_db_blocker):
    shutil.copytree(released / "home", site.home)
    if url := site.env.get("DROPTURK_DATABASE_URL"):
        (site.home / "dropturk.sqlite3").unlink()
        load = [program("pg_restore"), "--no-owner", f"--dbname={url}"]
        subprocess.run([*load, released / "postgresql.dump"], check=True)

    invited = site.run("invite", "newcomer@example.com")

    assert invited.returncode == 0, invited.stderr
    assert_holds_everything(site, released, django_db_blocker)


def test_a_backup_is_restored(site, released, django_db_blocker):
    restored = site.run("restore", released / "backup.zip")

    assert restored.returncode == 0, restored.stderr
    assert_holds_everything(site, released, django_db_blocker)


def assert_holds_everything(site, released, django_db_blocker):
    recorded = json.loads((released / "recorded.json").read_text())
    with django_db_blocker.unblock(), site.database():
        found = contents(recorded["token"])
    # A later version adds stock templates of its own, which come last.
    del found["templates"][len(recorded["contents"]["templates"]) :]
    assert set(differences(recorded["contents"], found)) == CORRECTED
    # The release went on charting a label after its worker's pause had reopened it.
    faults = site.run("check").stdout.splitlines()
    assert [fault.endswith("has closed 1, not 0.") for fault in faults] == [True, True], faults


def differences(then, now, path=""):
    """Each value that is changed or gone. A field that is new is no difference."""
    if isinstance(then, dict) and isinstance(now, dict):
        for name in then.keys() - NOT_STORED:
            yield from differences(then[name], now.get(name, "missing"), f"{path}/{name}")
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for index, pair in enumerate(zip(then, now, strict=True)):
            yield from differences(*pair, f"{path}/{index}")
    elif then != now:
        yield f"{path} was {then!r} and is {now!r}"
