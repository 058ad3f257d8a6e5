"""What load balancers and Prometheus ask."""

import logging
import secrets
from collections.abc import Callable, Iterator, Mapping

from celery import current_app
from django.apps import apps
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.cache import cache
from django.core.files.storage import default_storage
from django.db import connection
from django.db.models import F, Max, Min
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from dropturk.accounts.models import Role
from dropturk.base.metrics import own_counts
from dropturk.base.work import UNFINISHED, Status, Work
from dropturk.datasets.models import Page
from dropturk.jobs.models import Answer, JobTotals
from dropturk.web.tasks import HEARTBEAT

logger = logging.getLogger(__name__)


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
    text = generate_latest(Installation()) + generate_latest(own_counts())
    return HttpResponse(text, content_type=CONTENT_TYPE_PLAIN_0_0_4)


def may_scrape(request: HttpRequest) -> bool:
    given = request.headers.get("Authorization", "").encode()
    if settings.METRICS_TOKEN and secrets.compare_digest(
        given, f"Bearer {settings.METRICS_TOKEN}".encode()
    ):
        return True
    return request.user.is_authenticated and request.user.has_role(Role.ADMIN)


class Installation(Collector):
    """Everything here comes from the database, so every web server gives the same answer."""

    def collect(self) -> Iterator[Metric]:
        up = {name: answers(probe) for name, probe in PROBES.items()}
        yield gauge("up", "Whether a service answers.", "service", up)
        for name, model in (("answers", Answer), ("pages", Page)):
            newest = model._default_manager.aggregate(id=Max("pk"))["id"] or 0
            yield CounterMetricFamily(f"dropturk_{name}", f"The newest id among {name}.", newest)
        jobs = list(JobTotals.objects.filter(done__lt=F("tasks")))
        states = {"open": "open", "review": "in_review", "held": "held"}
        unfinished = {state: sum(getattr(job, n) for job in jobs) for state, n in states.items()}
        yield gauge("tasks", "Tasks that are not done.", "state", unfinished)
        yield from background_work()
        if beat := cache.get(HEARTBEAT):
            meaning = "When a worker last did scheduled work."
            yield GaugeMetricFamily("dropturk_heartbeat_timestamp_seconds", meaning, beat)


def background_work() -> Iterator[Metric]:
    meaning = "Background work that is waiting, running or has failed."
    counts = GaugeMetricFamily("dropturk_work", meaning, labels=["kind", "status"])
    ages, now = {}, timezone.now()
    for model in (model for model in apps.get_models() if issubclass(model, Work)):
        kind, rows = model._meta.label_lower, model._default_manager
        for status in (*UNFINISHED, Status.FAILED):
            counts.add_metric([kind, status], rows.filter(status=status).count())
        oldest = rows.filter(due_at__lte=now).aggregate(due=Min("due_at"))["due"] or now
        ages[kind] = round((now - oldest).total_seconds())
    yield counts
    yield gauge("work_delay_seconds", "How long the oldest work has waited.", "kind", ages)


def gauge(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"dropturk_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
