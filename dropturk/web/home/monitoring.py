"""What load balancers and Prometheus ask."""

import logging
import secrets
from collections.abc import Callable, Iterator

from celery import current_app
from django.apps import apps
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.cache import cache
from django.core.files.storage import default_storage
from django.db import connection
from django.db.models import Count, Max, Min
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone

from dropturk.accounts.models import Role
from dropturk.base.work import UNFINISHED, Status, Work
from dropturk.datasets.models import Page
from dropturk.jobs.models import Answer, Task
from dropturk.web.tasks import HEARTBEAT

logger = logging.getLogger(__name__)

Sample = tuple[dict[str, str], float]
Metric = tuple[str, str, str, list[Sample]]


def ask_database() -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")


def ask_broker() -> None:
    with current_app.connection_for_write() as broker:
        broker.ensure_connection(max_retries=0)


def ask_storage() -> None:
    default_storage.listdir("probe" if settings.S3_BUCKET else "")


PROBES = {"database": ask_database, "broker": ask_broker, "storage": ask_storage}


def answers(probe: Callable[[], None]) -> bool:
    try:
        probe()
    except Exception as error:
        logger.warning("%s failed: %s", probe.__name__, error)
        return False
    return True


@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    """A process answers only once the database is migrated and every page has loaded."""
    return HttpResponse("ok\n", content_type="text/plain")


@login_not_required
def readiness(request: HttpRequest) -> HttpResponse:
    """Only the database decides, since annotators can work without the broker or the storage."""
    services = {name: answers(probe) for name, probe in PROBES.items()}
    return JsonResponse(services, status=200 if services["database"] else 503)


@login_not_required
def metrics(request: HttpRequest) -> HttpResponse:
    if not may_scrape(request):
        return HttpResponse(status=401, headers={"WWW-Authenticate": "Bearer"})
    lines = []
    for name, kind, meaning, samples in measure():
        lines += [f"# HELP dropturk_{name} {meaning}", f"# TYPE dropturk_{name} {kind}"]
        for labels, value in samples:
            pairs = ",".join(f'{label}="{text}"' for label, text in labels.items())
            lines.append(f"dropturk_{name}{{{pairs}}} {value}")
    return HttpResponse("\n".join([*lines, ""]), content_type="text/plain; version=0.0.4")


def may_scrape(request: HttpRequest) -> bool:
    given = request.headers.get("Authorization", "").encode()
    if settings.METRICS_TOKEN and secrets.compare_digest(
        given, f"Bearer {settings.METRICS_TOKEN}".encode()
    ):
        return True
    return request.user.is_authenticated and request.user.has_role(Role.ADMIN)


def measure() -> Iterator[Metric]:
    """Everything comes from the database, so any web process gives the same answer."""
    up = [({"service": name}, float(answers(probe))) for name, probe in PROBES.items()]
    yield "up", "gauge", "Whether a service answers.", up
    for name, model in (("answers", Answer), ("pages", Page)):
        newest = model._default_manager.aggregate(id=Max("pk"))["id"] or 0
        yield f"{name}_total", "counter", f"The newest id among {name}.", [({}, newest)]
    by_state = (
        Task.objects.exclude(state=Task.State.DONE).values_list("state").annotate(Count("pk"))
    )
    unfinished = [({"state": state}, count) for state, count in by_state]
    yield "tasks", "gauge", "Tasks that are not done.", unfinished
    yield from measure_work()
    if beat := cache.get(HEARTBEAT):
        meaning = "When a worker last did scheduled work."
        yield "heartbeat_timestamp_seconds", "gauge", meaning, [({}, beat)]


def measure_work() -> Iterator[Metric]:
    counts: list[Sample] = []
    ages: list[Sample] = []
    now = timezone.now()
    for model in (model for model in apps.get_models() if issubclass(model, Work)):
        kind = {"kind": model._meta.label_lower}
        rows = model._default_manager
        for status in (*UNFINISHED, Status.FAILED):
            counts.append(({**kind, "status": status}, rows.filter(status=status).count()))
        oldest = rows.filter(due_at__lte=now).aggregate(due=Min("due_at"))["due"] or now
        ages.append((kind, round((now - oldest).total_seconds())))
    yield "work", "gauge", "Background work that is waiting, running or has failed.", counts
    yield "work_delay_seconds", "gauge", "How long the oldest work has waited for a worker.", ages
