"""What must be true once the faults have stopped."""

import hashlib
import io
from collections import Counter
from collections.abc import Iterator

import boto3
import pikepdf
from django.apps import apps
from django.db.models import Count, Exists, FileField, OuterRef, Q
from django.urls import reverse

from benchmarks.faults.traffic import CROPS, OVERLAP, PAGES, Traffic, is_whole
from dropturk.base.models import Erasure
from dropturk.base.work import UNFINISHED, Status, Work
from dropturk.datasets.models import Dataset, Document
from dropturk.exports.models import Export
from dropturk.jobs.models import Answer, Task
from dropturk.jobs.outcomes.voting import MOST_ANSWERS
from dropturk.registry.models import OcrModel
from dropturk.scans.models import Scan
from dropturk.training.models import Run
from dropturk.workflows.checking import differences
from tests.browser.server import Server
from tests.ops.services import AWS


def work_in(*statuses: str) -> int:
    """Leaves out the erasure of files that a killed writer left, which is hours away."""
    models = [model for model in apps.get_models() if issubclass(model, Work)]
    rows = [model._default_manager.filter(status__in=statuses) for model in models]
    return sum((r.exclude(claim=None) if r.model is Erasure else r).count() for r in rows)


def failures() -> Iterator[str]:
    for model in apps.get_models():
        if issubclass(model, Work):
            failed = model._default_manager.filter(status=Status.FAILED)
            yield from (f"{model.__name__} {row.pk}: {row.message}" for row in failed)


def open_tasks(traffic: Traffic) -> int:
    return Task.objects.filter(job__in=traffic.jobs, state=Task.State.OPEN).count()


def findings(server: Server, traffic: Traffic) -> dict[str, int]:
    """Each of them should be nought."""
    stored = Counter(
        (str(lease), *rest)
        for lease, *rest in Answer.objects.values_list("lease", "revision", "text")
    )
    acknowledged = {
        (reply["lease"], reply["revision"], reply["text"])
        for annotator in traffic.annotators
        for reply in annotator.acknowledged
    }
    counted = Answer.objects.counted()
    twice = counted.values("task", "worker").annotate(n=Count("pk")).filter(n__gt=1)
    votes = counted.exclude(task__state=Task.State.GOLD).values("task").annotate(n=Count("pk"))
    too_many = Q(n__gt=MOST_ANSWERS) | Q(n__gt=OVERLAP, job__overlap=OVERLAP)
    unanswered = ~Exists(counted.filter(task=OuterRef("pk")))
    unlabelled = Q(state=Task.State.DONE, crop__label=None)
    files, named = set(stored_files(server)), set(named_files())
    doomed = {name for order in Erasure.objects.all() for name in order.names}
    return {
        "lost": len(acknowledged - stored.keys()),
        "duplicated": stored.total() - len(stored) + twice.count(),
        "stranded": open_tasks(traffic)
        + Task.objects.filter(unlabelled | Q(unanswered, state=Task.State.REVIEW)).count(),
        "over_limit": votes.filter(too_many).count(),
        "differences": sum(len(differences(dataset)) for dataset in Dataset.objects.all()),
        "unfinished_work": work_in(*UNFINISHED),
        "failed_work": work_in(Status.FAILED),
        "broken_imports": broken_imports(traffic),
        "broken_scans": broken_scans(traffic),
        "broken_exports": broken_exports(traffic),
        "broken_models": broken_models(traffic),
        "missing_files": len(named - (files - doomed)),
        "forgotten_files": len(files - named - doomed),
    }


def broken_imports(traffic: Traffic) -> int:
    def is_complete(document: Document) -> bool:
        if document.kind == Document.Kind.CROPS:
            return document.crops.count() == CROPS
        return document.pages.exclude(crops=None).count() == PAGES

    complete = {each.name for each in traffic.inbox.documents.all() if is_complete(each)}
    return len(set(traffic.documents) - complete)


def broken_scans(traffic: Traffic) -> int:
    def is_complete(scan: Scan) -> bool:
        pdf = traffic.office.http.get(reverse("scans:download", args=[scan.pk, "pdf"]))
        if not pdf.is_success:
            return False
        with pikepdf.open(io.BytesIO(pdf.content)) as opened:
            return len(opened.pages) == scan.pages.count() == PAGES

    scans = Scan.objects.all()
    missing = set(traffic.scans) - {scan.name for scan in scans}
    return len(missing) + sum(not is_complete(scan) for scan in scans)


def broken_exports(traffic: Traffic) -> int:
    def is_complete(export: Export) -> bool:
        content = traffic.office.http.get(reverse("exports:download", args=[export.pk])).content
        return hashlib.sha256(content).hexdigest() == export.sha256 and is_whole(content)

    exports = Export.objects.all()
    missing = set(traffic.exports) - {export.name for export in exports}
    return traffic.broken_downloads + len(missing) + sum(not is_complete(e) for e in exports)


def broken_models(traffic: Traffic) -> int:
    """Each run must have left one model, which downloads whole and has been scored."""

    def is_complete(model: OcrModel) -> bool:
        content = traffic.office.http.get(reverse("models:download", args=[model.pk])).content
        return is_whole(content) and model.comparisons.filter(status=Status.DONE).exists()

    trained = OcrModel.objects.own().exclude(parent=None)
    return abs(len(trained) - Run.objects.count()) + sum(not is_complete(m) for m in trained)


def named_files() -> Iterator[str]:
    for model in apps.get_models():
        for field in model._meta.fields:
            if isinstance(field, FileField):
                yield from filter(None, model._default_manager.values_list(field.name, flat=True))


def stored_files(server: Server) -> Iterator[str]:
    if bucket := server.env.get("DROPTURK_S3_BUCKET"):
        keys = AWS["AWS_ACCESS_KEY_ID"], AWS["AWS_SECRET_ACCESS_KEY"]
        session = boto3.Session(*keys, region_name=AWS["AWS_DEFAULT_REGION"])
        s3 = session.resource("s3", endpoint_url=server.env["DROPTURK_S3_ENDPOINT_URL"])
        yield from (stored.key for stored in s3.Bucket(bucket).objects.all())
    else:
        folder = (server.home / "files").resolve()
        yield from (str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())
