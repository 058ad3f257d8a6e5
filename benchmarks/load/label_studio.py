"""The baseline: Label Studio Community under gunicorn, on loopback and with its analytics off."""

import os
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import click
import httpx

from benchmarks.load.installation import PostgreSQL, analyse, browser, post_form
from tests.ops import services

VERSION = "1.23.2"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "dropturk")
WORKERS = 4
PASSWORD = "a password for the benchmark"
OFFLINE = {
    "COLLECT_ANALYTICS": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
}
# By itself it connects to PostgreSQL anew for each request, and has no variable to change that.
WSGI_WITH_KEPT_CONNECTIONS = """
from core.wsgi import application
from django.db import connection
connection.close()
connection.settings_dict["CONN_MAX_AGE"] = 600
"""
SCREEN = '<View><Image name="crop" value="$image"/><TextArea name="text" toName="crop"/></View>'
RESULT = {"from_name": "text", "to_name": "crop", "type": "textarea", "value": {"text": ["Total"]}}

venv_option = click.option(
    "--label-studio",
    "venv",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="A venv with Label Studio and gunicorn. By default one is made, once, in your cache.",
)


def installed() -> Path:
    venv = CACHE / f"label-studio-{VERSION}"
    if not (venv / "complete").exists():
        click.echo(f"Installing Label Studio {VERSION} in {venv}", err=True)
        subprocess.run([sys.executable, "-m", "venv", "--clear", venv], check=True)
        install = [f"{venv}/bin/pip", "install", "-q", f"label-studio=={VERSION}", "gunicorn"]
        subprocess.run(install, check=True, stdout=sys.stderr)
        (venv / "complete").touch()
    return venv


@contextmanager
def serving(venv: Path, settings: dict[str, str]) -> Iterator[tuple[httpx.Client, int]]:
    """Its admin's client, and its process id. Unless `settings` say otherwise, it uses SQLite."""
    token, port = secrets.token_hex(20), services.free_port()
    with tempfile.TemporaryDirectory() as home:
        env = (
            OFFLINE
            | settings
            | {
                "PATH": os.environ["PATH"],
                "HOME": home,
                "DJANGO_SETTINGS_MODULE": "label_studio.core.settings.label_studio",
                "LABEL_STUDIO_BASE_DATA_DIR": home,
                "LABEL_STUDIO_ENABLE_LEGACY_API_TOKEN": "true",
                "LABEL_STUDIO_USERNAME": "admin@example.com",
                "LABEL_STUDIO_PASSWORD": PASSWORD,
                "LABEL_STUDIO_USER_TOKEN": token,
            }
        )
        (package,) = venv.glob("lib/*/site-packages/label_studio")
        env["PYTHONPATH"] = str(package)
        migrate = [f"{venv}/bin/label-studio", "init", "--quiet"]
        if (run := subprocess.run(migrate, env=env, cwd=home, capture_output=True)).returncode:
            raise click.ClickException(f"Label Studio did not start.\n{run.stderr.decode()}")
        options = f"--bind 127.0.0.1:{port} --workers {WORKERS} --preload --timeout 400".split()
        Path(home, "kept_connections.py").write_text(WSGI_WITH_KEPT_CONNECTIONS)
        command = [venv / "bin/gunicorn", *options, "kept_connections:application"]
        with services.running(command, env=env, cwd=home) as server:
            services.wait_until(lambda: services.is_listening(port))
            headers = {"Authorization": f"Token {token}"}
            yield browser(f"http://127.0.0.1:{port}", headers=headers), server.pid


@dataclass
class Project:
    admin: httpx.Client
    server_pid: int
    database_url: str
    id: int
    import_seconds: float

    def new_annotator(self) -> httpx.Client:
        http = browser(str(self.admin.base_url))
        account = {"email": f"{secrets.token_hex(4)}@example.com", "password": PASSWORD}
        post_form(http, "/user/signup/", account)
        return http


@contextmanager
def project_of(
    tasks: Sequence[dict[str, Any]], venv: Path | None, database: PostgreSQL
) -> Iterator[Project]:
    """A server on PostgreSQL, with one project that holds these tasks."""
    url = database.create_database("label_studio")
    address = urlsplit(url)
    postgresql = {
        "DJANGO_DB": "postgresql",
        "POSTGRE_HOST": "127.0.0.1",
        "POSTGRE_PORT": str(address.port),
        "POSTGRE_USER": "postgres",
        "POSTGRE_NAME": address.path.lstrip("/"),
    }
    with serving(venv or installed(), postgresql) as (admin, pid):
        settings = {
            "title": "Benchmark",
            "label_config": SCREEN,
            # Its fastest. With more, it counts every task's answers to choose each next task.
            "maximum_annotations": 1,
            "is_published": True,
        }
        project = admin.post("/api/projects/", json=settings).raise_for_status().json()["id"]
        imported = admin.post(f"/api/projects/{project}/import", json=tasks).raise_for_status()
        analyse(url)
        yield Project(admin, pid, url, project, imported.elapsed.total_seconds())


def image_links(count: int) -> list[dict[str, str]]:
    return [{"image": f"/data/local-files/?d=crops/{number}.png"} for number in range(count)]
