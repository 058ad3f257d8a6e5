"""The real `dropturk serve`, on a home of its own and a free loopback port."""

import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import environ
from django.conf import settings
from django.db import connections
from django.db.utils import ConnectionHandler
from django.test import override_settings

from dropturk.config.home import secret_key

ROOT = Path(__file__).parents[2]
START_SECONDS = 600


class Server:
    """`env` holds DROPTURK_* variables. `command` may also be "demo"."""

    def __init__(self, home, command="serve", **env):
        self.home, self.command, self.port = Path(home), command, 0
        self.log = self.home.with_suffix(".log")
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("DROPTURK_", "DJANGO_"))
        }
        self.env = inherited | {"DROPTURK_HOME": str(home), "PYTHONPATH": str(ROOT), **env}

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        """Start, or start again on the same port."""
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "dropturk", self.command, "--port", str(self.port)],
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
            )
        try:
            self.await_output(r"https?://")
        except BaseException:
            self.stop()
            raise
        self.url = (self.home / "address").read_text()
        self.port = int(self.url.rpartition(":")[2])

    def stop(self):
        self.process.terminate()
        self.process.wait()

    @property
    def output(self):
        return self.log.read_text()

    def await_output(self, pattern):
        deadline = time.monotonic() + START_SECONDS
        while not (found := re.search(pattern, self.output)):
            assert self.process.poll() is None, self.output
            assert time.monotonic() < deadline, self.output
            time.sleep(0.05)
        return found[0]

    @property
    def first_admin_link(self):
        return self.await_output(r"http\S+/join/\S+/")

    def run(self, *arguments):
        """Another `dropturk` command, on the same home. The server need not be running."""
        command = [sys.executable, "-m", "dropturk", *map(str, arguments)]
        return subprocess.run(command, env=self.env, capture_output=True, text=True)

    @contextmanager
    def database(self):
        """Point this process's models and files at the server's, to seed or inspect them."""
        database = {**settings.SQLITE, "NAME": self.home / "dropturk.sqlite3"}
        if url := self.env.get("DROPTURK_DATABASE_URL"):
            database = environ.Env.db_url_config(url)
        ours = connections["default"]
        connections["default"] = theirs = ConnectionHandler({"default": database})["default"]
        try:
            with override_settings(
                HOME=self.home,
                MEDIA_ROOT=self.home / "files",
                SECRET_KEY=self.env.get("DROPTURK_SECRET_KEY") or secret_key(self.home),
            ):
                yield
        finally:
            theirs.close()
            connections["default"] = ours
