"""A throwaway DropTurk on loopback, and a PostgreSQL that can be restarted."""

import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx
import psutil
import psycopg

from tests.browser.server import Server
from tests.ops import services


@contextmanager
def installation(**env: str) -> Iterator[Server]:
    """`dropturk serve`, with this thread's models pointed at its database."""
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder, "home"), **env) as server,
        server.database(),
    ):
        yield server


def browser(url: str, **options: Any) -> httpx.Client:
    return httpx.Client(base_url=url, timeout=400, trust_env=False, **options)


def post_form(http: httpx.Client, path: str, form: dict[str, Any]) -> None:
    """Open a Django form's page, and send the form. A redirect means that it was accepted."""
    http.get(path).raise_for_status()
    response = http.post(path, data=form | {"csrfmiddlewaretoken": http.cookies["csrftoken"]})
    assert response.is_redirect, f"{path} refused its form."


def family(pid: int) -> list[psutil.Process]:
    parent = psutil.Process(pid)
    return [parent, *parent.children(recursive=True)]


def cpu_seconds(*pids: int) -> float:
    """Used so far by these processes and all that they have started."""
    total = 0.0
    for process in (process for pid in pids for process in family(pid)):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


class PostgreSQL:
    def __init__(self, url: str) -> None:
        self.url = url
        with psycopg.connect(url) as connection:
            ((data,),) = connection.execute("SHOW data_directory")
            self.data, self.port = Path(data), connection.info.port

    @property
    def pid(self) -> int:
        return int((self.data / "postmaster.pid").read_text().split()[0])

    def restart(self, mode: str = "fast") -> None:
        """With the default settings. "immediate" is a crash, which it must recover from."""
        self.control("restart", "-m", mode, "-o", f"-h 127.0.0.1 -p {self.port} -k {self.data}")

    def control(self, *arguments: str) -> None:
        command = [services.program("pg_ctl"), "-D", self.data, "-l", self.data / "log", *arguments]
        subprocess.run(
            command, check=True, stdout=subprocess.DEVNULL, cwd=self.data, user=self.data.owner()
        )

    def create_database(self, name: str) -> str:
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{self.url.rpartition('/')[0]}/{name}"


@contextmanager
def postgresql() -> Iterator[PostgreSQL]:
    with services.postgresql() as env:
        server = PostgreSQL(env["DROPTURK_DATABASE_URL"])
        server.restart()  # The tests' own does not wait for the disk.
        try:
            yield server
        finally:
            server.control("stop", "-m", "immediate")


def analyse(url: str) -> None:
    """What PostgreSQL would have done by itself, had the rows come in over hours."""
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("VACUUM ANALYZE")
        connection.execute("CHECKPOINT")
