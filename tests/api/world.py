"""One of everything that the API serves, all of it confidential."""

from django.core.files.base import ContentFile

from dropturk.accounts.invitations import invite
from dropturk.accounts.models import Role
from dropturk.accounts.privacy import Privacy
from dropturk.base.work import Status
from dropturk.datasets.models import Crop, Label
from dropturk.exports.actions import freeze
from dropturk.exports.models import LabelImport
from dropturk.jobs import review
from dropturk.jobs.models import Alert
from dropturk.scans.donating import start_programme
from dropturk.scans.models import Scan
from dropturk.scans.search import index_terms
from dropturk.training.models import Rule
from ocr_bridge.page import Word, quad_of
from tests.factories import make_dataset, make_page, make_pool, make_user, picture
from tests.jobs.crew import add_gold, answer, start
from tests.training.helpers import finished_run, scored

SECRET = "Zanzibar"
STAFF_ROLES = (Role.MANAGER, Role.ENGINEER, Role.SCAN_USER)


def build(owner):
    """The row that each route's path can name, by the route's prefix."""
    dataset = make_dataset(owner, privacy=Privacy.CONFIDENTIAL)
    page = make_page(dataset, [SECRET] * 2, confidence=0.2)
    pool = make_pool(*(make_user(Role.ANNOTATOR, signed=True) for _ in range(2)))
    pool.managers.add(owner)
    job, workers = start(dataset, pool=pool, overlap=2, pauses_workers=False)
    for worker, typed in zip(workers, (f"{SECRET}1", f"X{SECRET}"), strict=True):
        answer(worker, job, typed, count=2, milliseconds=2000)
    decided, disputed = job.tasks.order_by("pk")
    review.decide(owner, decided, SECRET)
    add_gold(dataset, [SECRET])
    review.set_gold(owner, Label.objects.all(), True)
    run = finished_run(owner, dataset)
    comparison = scored(run)
    comparison.misreadings.create(crop=decided.crop, label=SECRET, challenger=SECRET)
    rule = Rule.objects.create(owner=owner, every_labels=100, minutes=1)
    rule.datasets.add(dataset)
    start_programme(owner, pool)
    scan_page = read_scan(owner)
    return {
        "datasets": dataset,
        "documents": page.document,
        "pages": page,
        "crops": Crop.objects.get(pk=decided.crop_id),
        "labels": Label.objects.get(pk=decided.crop_id),
        "label-imports": previewed_import(owner, page.document),
        "templates": job.template,
        "people": workers[0],
        "pools": pool,
        "invitations": invite(owner, f"{SECRET}@example.com", pools=[pool]),
        "jobs": job,
        "alerts": Alert.objects.create(job=job, kind=Alert.Kind.SPEED, message="Too fast."),
        "tasks": disputed,
        "gold": job.gold.first(),
        "workers": workers[0],
        "standings": job.standings.first(),
        "exports": freeze(owner, [dataset], "jsonl"),
        "runs": run,
        "rules": rule,
        "comparisons": comparison,
        "models": run.model,
        "scans": scan_page.scan,
        "scan-pages": scan_page,
    }


def previewed_import(owner, document):
    report = {"counts": {"New": 1}, "samples": [{"image": "", "text": SECRET}]}
    upload = LabelImport.objects.create(
        owner=owner, dataset=document.dataset, status=Status.DONE, report=report
    )
    upload.documents.add(document)
    return upload


def read_scan(owner):
    word = Word(SECRET, quad_of(0, 0, 100, 40), 0.9)
    scan = Scan.objects.create(
        owner=owner, name=SECRET, status=Status.DONE, pdf=ContentFile(b"%PDF", "scan.pdf")
    )
    return scan.pages.create(
        number=1,
        width=160,
        height=48,
        image=ContentFile(picture(SECRET), "page.png"),
        words=[{"text": word.text, "quad": word.quad, "confidence": word.confidence}],
        terms=index_terms(owner.pk, [word]),
    )


def path_in(world, route):
    return route.path.format(id=world[route.prefix].pk) if "{" in route.path else route.path
