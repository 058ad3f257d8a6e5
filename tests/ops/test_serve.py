import os
import signal
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil
import pytest
from django.core.files.base import ContentFile

from dropturk.base.work import Status
from dropturk.datasets.models import Document
from tests.browser.server import Server
from tests.factories import make_dataset, make_user
from tests.ops.services import is_listening, wait_until


def processes():
    """Each live process's id, parent, group and command line."""
    columns = ["ps", "-Aww", "-o", "pid=,ppid=,pgid=,stat=,args="]
    listing = subprocess.run(columns, capture_output=True, text=True, check=True).stdout
    rows = (line.split(None, 4) for line in listing.splitlines())
    return [(*map(int, row[:3]), row[4]) for row in rows if not row[3].startswith("Z")]


def children_of(server):
    return [row for row in processes() if row[1] == server.process.pid]


def assert_all_stop(server, stop):
    (group,) = {row[2] for row in children_of(server)}
    server.process.send_signal(stop)
    server.process.wait()
    wait_until(lambda: all(row[2] != group for row in processes()), seconds=20)
    assert not is_listening(server.port)


def one_line(result):
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    return line


def test_the_server_runs_alone_on_loopback_heals_itself_and_stops_on_ctrl_c(tmp_path):
    with Server(tmp_path / "home") as server:
        assert server.url.startswith("http://127.0.0.1:")
        assert httpx.get(server.first_admin_link).status_code == 200
        assert "already running" in one_line(server.run("serve", "--port", "0"))
        assert server.run("invite", "manager@example.com").stdout.startswith(f"{server.url}/join/")

        (web,) = [row[0] for row in children_of(server) if " web " in row[3]]
        os.kill(web, signal.SIGKILL)
        server.await_output("The web process stopped")
        assert httpx.get(f"{server.url}/healthz", timeout=60).status_code == 200

        assert_all_stop(server, signal.SIGINT)
        assert server.process.returncode == 0
        assert "Traceback" not in server.output


@contextmanager
def in_the_middle_of_an_import(server):
    assert server.run("check").returncode == 0
    with server.database():
        document = Document.objects.create(
            dataset=make_dataset(), uploader=make_user(), file=ContentFile(b"", "scan.png")
        )
        # As a named pipe, the file keeps the worker that reads it waiting until it is closed.
        path = Path(document.file.path)
        path.unlink()
        os.mkfifo(path)
        with server:
            pipe = wait_until(lambda: os.open(path, os.O_WRONLY | os.O_NONBLOCK))
            yield document
        os.close(pipe)


def test_work_that_ctrl_c_interrupts_is_no_error_and_is_due_at_the_next_start(tmp_path, db):
    with in_the_middle_of_an_import(server := Server(tmp_path / "home")) as document:
        assert_all_stop(server, signal.SIGINT)
        assert "error" not in server.output
        document.refresh_from_db()
        assert (document.status, document.attempts) == (Status.WAITING, 0)


@pytest.mark.privacy
def test_a_killed_worker_leaves_no_copy_of_its_document(tmp_path, db):
    with in_the_middle_of_an_import(server := Server(tmp_path / "home")):
        (copy,) = server.home.glob("scratch/*/tmp*")
        family = psutil.Process(server.process.pid).children(recursive=True)
        next(each for each in family if has_open(each, copy)).kill()
        wait_until(lambda: not copy.exists())


def has_open(process, path):
    with suppress(psutil.NoSuchProcess):
        return str(path) in [file.path for file in process.open_files()]


def test_nothing_outlives_a_killed_server(tmp_path):
    with Server(tmp_path / "home") as server:
        assert_all_stop(server, signal.SIGKILL)


def test_a_busy_port_gets_one_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        refusal = one_line(Server(tmp_path / "home").run("serve", "--port", port))
    assert f"Port {port} is in use" in refusal


@pytest.mark.parametrize(
    ("name", "value", "reason"),
    [
        ("DROPTURK_URL", "http://ocr.example.com", "https://"),
        ("DROPTURK_TIME_ZONE", "Mars/Olympus", "Mars/Olympus"),
        ("DROPTURK_WEB_PROCESSES", "many", "many"),
    ],
)
def test_a_bad_setting_gets_one_line(tmp_path, name, value, reason):
    assert reason in one_line(Server(tmp_path / "home", **{name: value}).run("serve", "--port", 0))
