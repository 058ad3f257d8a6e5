"""Write the files in `tests/released/5c7af5b`, with the code of that release:

    git worktree add /tmp/released 5c7af5b
    cp -r tests/released /tmp/released/tests
    (cd /tmp/released && python -m tests.released.writing "$OLDPWD/tests/released/5c7af5b")

These modules call the release's own functions, so they are not kept in step with later code.
"""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import django
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.test.utils import setup_test_environment

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
os.environ["DROPTURK_SECRET_KEY"] = "This key guards only generated test data."
django.setup()
setup_test_environment()

from dropturk.config.backup.archive import back_up  # noqa: E402
from tests.browser.server import Server  # noqa: E402
from tests.config.services import postgresql, program  # noqa: E402
from tests.released.contents import contents  # noqa: E402
from tests.released.writing import damaged, healthy, model, overruled  # noqa: E402


def write_healthy(folder):
    model.write_folder(folder / "model")
    token = healthy.fill(folder / "model")
    recorded = {"token": token, "contents": contents(token)}
    (folder / "recorded.json").write_text(json.dumps(recorded, indent=1, ensure_ascii=False))
    back_up(folder / "backup.zip")
    connection.close()
    shutil.copytree(settings.HOME, folder / "home")


def write_postgresql_dump(folder, scratch):
    with postgresql() as env:
        Server(scratch / "restored", **env).run("restore", folder / "backup.zip").check_returncode()
        dump = [program("pg_dump"), "--format=custom", "--compress=0", "--no-owner"]
        dump += [f"--file={folder / 'postgresql.dump'}", env["DROPTURK_DATABASE_URL"]]
        subprocess.run(dump, check=True)


def write_backup(fill, backup):
    call_command("flush", interactive=False)
    fill()
    backup.unlink(missing_ok=True)
    back_up(backup)


def main(out):
    out.mkdir(exist_ok=True)
    call_command("migrate", verbosity=0)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "installation")
        folder.mkdir()
        write_healthy(folder)
        write_postgresql_dump(folder, Path(scratch))
        with tarfile.open(out / "installation.tar.xz", "w:xz", preset=9) as archive:
            archive.add(folder, ".")
    write_backup(damaged.fill, out / "damaged.zip")
    write_backup(overruled.fill, out / "overruled.zip")


main(Path(sys.argv[1]))
