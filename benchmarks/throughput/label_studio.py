"""The baseline: Label Studio Community under gunicorn, on loopback and with its analytics off."""

import os
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import click
import httpx

from benchmarks.load.installation import PostgreSQL, analyse
from benchmarks.load.people import browser
from benchmarks.throughput.timing import ANNOTATORS, Figures, flat_out, median_milliseconds
from tests.ops import services

VERSION = "1.23.2"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "dropturk")
WORKERS = 4
OVERLAP = 3
PASSWORD = "a password for the benchmark"
OFFLINE = {
    "COLLECT_ANALYTICS": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
}
SCREEN = '<View><Image name="crop" value="$image"/><TextArea name="text" toName="crop"/></View>'
RESULT = {"from_name": "text", "to_name": "crop", "type": "textarea", "value": {"text": ["Total"]}}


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
        command = [venv / "bin/gunicorn", *options, "core.wsgi:application"]
        with services.running(command, env=env, cwd=home) as server:
            services.wait_until(lambda: services.is_listening(port))
            headers = {"Authorization": f"Token {token}"}
            yield browser(f"http://127.0.0.1:{port}", headers=headers), server.pid


def sign_up(url: str, number: int) -> httpx.Client:
    http = browser(url)
    http.get("/user/signup/").raise_for_status()
    form = {"email": f"annotator{number}@example.com", "password": PASSWORD}
    http.post("/user/signup/", data=form | {"csrfmiddlewaretoken": http.cookies["csrftoken"]})
    return http


def answer_one(http: httpx.Client, project: int) -> int:
    """The crop itself is not fetched, which is in Label Studio's favour."""
    task = http.get(f"/api/projects/{project}/next").raise_for_status().json()
    answer = {"result": [RESULT], "lead_time": 2, "project": project}
    http.post(f"/api/tasks/{task['id']}/annotations/", json=answer).raise_for_status()
    return 1


def measure(venv: Path, database: PostgreSQL, tasks: int, seconds: float) -> Figures:
    url = database.create_database("label_studio")
    address = urlsplit(url)
    postgresql = {
        "DJANGO_DB": "postgresql",
        "POSTGRE_HOST": "127.0.0.1",
        "POSTGRE_PORT": str(address.port),
        "POSTGRE_USER": "postgres",
        "POSTGRE_NAME": address.path.lstrip("/"),
    }
    with serving(venv.resolve(), postgresql) as (admin, pid):
        settings = {
            "title": "Benchmark",
            "label_config": SCREEN,
            "maximum_annotations": OVERLAP,
            "is_published": True,
        }
        project = admin.post("/api/projects/", json=settings).raise_for_status().json()["id"]
        rows = [{"image": f"/data/local-files/?d=crops/{n}.png"} for n in range(tasks)]
        imported = admin.post(f"/api/projects/{project}/import", json=rows).raise_for_status()
        analyse(url)
        people = (sign_up(str(admin.base_url), number) for number in range(ANNOTATORS))
        turns = [partial(answer_one, http, project) for http in people]
        return flat_out("answers", turns, seconds, pid, database.pid) | {
            "tasks_created_per_s": tasks / imported.elapsed.total_seconds(),
            "dashboard_ms": median_milliseconds(
                lambda: admin.get(f"/api/projects/{project}/").raise_for_status()
            ),
        }
