"""PostgreSQL, Redis and an S3 server, each on a free loopback port, for the length of a `with`."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import boto3
import psycopg
import pytest

AWS = {
    "AWS_ACCESS_KEY_ID": "testing",
    "AWS_SECRET_ACCESS_KEY": "testing",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
}


def program(name):
    """Debian keeps PostgreSQL's server programs off the PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return debian[-1] if debian else shutil.which(name) or pytest.skip(f"{name} is not installed")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(is_ready, seconds=300):
    deadline = time.monotonic() + seconds
    while True:
        with suppress(OSError, psycopg.OperationalError):
            if result := is_ready():
                return result
        assert time.monotonic() < deadline, "Gave up waiting"
        time.sleep(0.1)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(command, stop=signal.SIGTERM, **options):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(list(map(str, command)), **quiet | options) as process:
        try:
            yield process
        finally:
            process.send_signal(stop)


@contextmanager
def postgresql():
    port = free_port()
    url = f"postgres://postgres@127.0.0.1:{port}/postgres"
    with tempfile.TemporaryDirectory() as data:
        owner = {"cwd": data}
        if os.geteuid() == 0:  # It refuses to run as root.
            owner["user"] = "nobody"
            shutil.chown(data, "nobody")
        init = [program("initdb"), "-U", "postgres", "-E", "UTF8", "--no-sync", data]
        subprocess.run(init, check=True, capture_output=True, **owner)
        options = ["-D", data, "-h", "127.0.0.1", "-p", port, "-k", data, "-F"]
        # It cannot see a test's uncommitted rows, and would tell the planner that tables are empty.
        options += ["-c", "autovacuum=off"]
        with running([program("postgres"), *options], signal.SIGINT, **owner):
            wait_until(lambda: psycopg.connect(url)).close()
            yield {"DROPTURK_DATABASE_URL": url}


@contextmanager
def redis():
    port = free_port()
    with running([program("redis-server"), "--bind", "127.0.0.1", "--port", port, "--save", ""]):
        wait_until(lambda: is_listening(port))
        yield {"DROPTURK_REDIS_URL": f"redis://127.0.0.1:{port}"}


@contextmanager
def s3():
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    with running([sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", port]):
        wait_until(lambda: is_listening(port))
        keys = {"aws_access_key_id": "testing", "aws_secret_access_key": "testing"}
        client = boto3.client("s3", "us-east-1", endpoint_url=url, **keys)
        client.create_bucket(Bucket="dropturk")
        yield {"DROPTURK_S3_BUCKET": "dropturk", "DROPTURK_S3_ENDPOINT_URL": url, **AWS}


@contextmanager
def all_services():
    """The environment variables that point DropTurk at all three."""
    with ExitStack() as stack:
        postgres, broker, bucket = (stack.enter_context(each()) for each in (postgresql, redis, s3))
        yield postgres | broker | bucket
