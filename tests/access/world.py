"""One of everything, with a secret in every place that can hold a document's text or pixels."""

import io
import zipfile
from base64 import b64encode
from datetime import timedelta
from decimal import Decimal

import msgspec
from django.core.files.base import ContentFile
from django.utils import timezone

from dropturk.accounts.invitations import invite
from dropturk.accounts.models import Nda, Role, User
from dropturk.accounts.privacy import Privacy
from dropturk.base.work import Status
from dropturk.datasets.models import Document, Origin
from dropturk.exports.actions import freeze
from dropturk.jobs.actions import add_new_words, adjust_pay
from dropturk.jobs.actions.fields import decide as decide_fields
from dropturk.jobs.actions.review import decide
from dropturk.jobs.kinds.stock import stock_template
from dropturk.jobs.models import Alert, Hold, Task
from dropturk.label_import.models import LabelImport
from dropturk.label_import.terms import Report, Sample
from dropturk.marketplaces.visits import admit
from dropturk.payroll.actions import close_period
from dropturk.predictions.models import Endpoint, Prereading
from dropturk.registry.models import OcrModel
from dropturk.scans.models import Scan, ScanBatch, ScanPage
from dropturk.scans.search import index_terms
from dropturk.tokens.actions import create_token
from dropturk.training.models import Misreading, Rule
from dropturk.webhooks import actions as webhooks
from ocr_bridge.fields.schema import Value
from ocr_bridge.model_folder import BUNDLED, FILES
from ocr_bridge.page import Word, quad_of
from tests.factories import give_label, make_dataset, make_page, make_user, picture
from tests.fields.helpers import finished_field_run
from tests.jobs.crew import answer
from tests.marketplaces.helpers import crowd_job, launch
from tests.training.helpers import finished_run, scored, zipped
from tests.web.managing import disputed_job

SECRET = "Zqxj"
SECRET_OF_SCAN = "Vwkq"


class World:
    def __init__(self, privacy, owner=None):
        self.owner = owner = owner or make_user(*Role, signed=True)
        self.dataset = dataset = make_dataset(owner)
        typed = (f"{SECRET}1", f"{SECRET}s2")
        self.job, (self.worker, _) = disputed_job(dataset, [SECRET], typed, uploader=owner)
        self.add_mistake()
        dataset.privacy = privacy
        dataset.save()
        self.pool, self.template = self.job.pool, self.job.template
        self.pool.managers.add(owner)
        self.pool.members.add(owner)
        self.dispute = self.job.tasks.get(state=Task.State.REVIEW)
        self.standing = self.job.worker_records.get(worker=self.worker)
        self.alert = Alert.objects.create(job=self.job, kind=Alert.Kind.AUDIT)

        self.page = make_page(dataset, [SECRET], uploader=owner)
        self.document, self.crop = self.page.document, self.page.crops.get()
        Document.objects.filter(pk=self.document.pk).update(name=f"{SECRET}.png", message=SECRET)
        give_label(self.crop, SECRET, origin=Origin.REVIEWED, is_gold=True)
        self.decision = self.crop.decisions.get()
        make_page(dataset, [SECRET], uploader=owner)
        add_new_words(owner, self.job)
        self.gold = self.job.gold.get()
        self.job.gold.update(is_suspect=True)
        self.add_question_and_pay()

        self.export = freeze(owner, [dataset], "jsonl")
        report = msgspec.to_builtins(Report(samples=[Sample("", SECRET)]))
        self.label_import = LabelImport.objects.create(
            dataset=dataset, owner=owner, status=Status.DONE, report=report
        )
        self.label_import.documents.add(self.document)
        self.run = finished_run(owner, dataset)
        self.model, self.comparison = self.run.model, scored(self.run)
        # Weights can give their data away, which matters unless that data is public.
        weights = dict.fromkeys(FILES, "" if privacy == Privacy.PUBLIC else SECRET)
        manifest = {"model.json": (BUNDLED / "model.json").read_bytes()}
        self.model.archive.save("", zipped(weights | manifest))
        Misreading.objects.create(
            comparison=self.comparison, crop=self.crop, label=SECRET, challenger=SECRET
        )
        self.rule = Rule.objects.create(owner=owner, every_labels=1000, minutes=1)
        self.rule.datasets.add(dataset)

        self.field_template, self.csv = stock_template("fields"), "csv"
        decide_fields(owner, self.field_template, self.page, [Value("vendor", SECRET)])
        self.field_run = finished_field_run(owner, self.field_template, dataset, self.document)

        self.visit = visit_from_a_crowd(owner, dataset)
        self.campaign = self.visit.campaign
        self.crowd_job, self.crowd_key = self.campaign.job, self.campaign.key

        self.scan = make_scan(owner)
        self.scan_page, self.scan_batch = self.scan.pages.get(), self.scan.batch
        self.nda = Nda.objects.get()
        self.invitation = invite(owner, "new@example.com", [Role.ANNOTATOR], [self.pool])
        self.token, _ = create_token(owner, "Script", [Role.ENGINEER])
        self.add_outside_model()
        self.allowed_origin = webhooks.allow_origin(User.objects.operator(), "http://127.0.0.1")
        self.webhook = webhooks.create_webhook(owner, "http://127.0.0.1/never-sent", ["job"])
        self.delivery = webhooks.send_test(owner, self.webhook)
        # A running server must never call that address.
        owner.webhooks.update(resting_until=timezone.now() + timedelta(days=365))
        self.nonsense, self.one, self.text = "nonsense", 1, "text"

    def add_mistake(self):
        make_page(self.dataset, [SECRET], uploader=self.owner, confidence=0.2)
        add_new_words(self.owner, self.job)
        [lease] = answer(self.worker, self.job, f"{SECRET}1", milliseconds=2000)
        decide(self.owner, lease.task, SECRET)
        self.mistake = lease.answers.get()

    def add_question_and_pay(self):
        about = {"task": self.dispute, "crop": self.dispute.crop, "worker": self.worker}
        self.question = self.job.questions.create(**about, text=SECRET)
        self.job_example = self.job.examples.create(crop=about["crop"], caption=SECRET, version=1)
        self.adjustment = adjust_pay(self.owner, self.standing, "bonus", Decimal(1), "Well done")
        self.pay_period = close_period(self.owner, timezone.localdate())
        self.statement = self.pay_period.statements.get(worker=self.worker)
        self.notification = self.owner.notifications.create(topic="pay", key=self.statement.pk)

    def add_outside_model(self):
        """Its endpoint is off and reads nothing, so its address is never called."""
        self.protocol = "openai"
        model = OcrModel.objects.create(name=f"Outside {self.dataset.pk}", engine=self.protocol)
        self.endpoint = Endpoint.objects.create(model=model, url="http://127.0.0.1", is_on=False)
        self.prediction = self.crop.predictions.create(model=model, text=SECRET, confidence=0.5)
        self.prereading = Prereading.objects.create(
            dataset=self.dataset, owner=self.owner, status=Status.DONE, due_at=None
        )

    def address_part(self, subject):
        found = getattr(self, subject)
        return getattr(found, "pk", found)


def visit_from_a_crowd(owner, dataset):
    """To a job that was launched while its data set was public, with the secret held back."""
    privacy, dataset.privacy = dataset.privacy, Privacy.PUBLIC
    dataset.save()
    page = make_page(dataset, [SECRET, "Total"], uploader=owner)
    Hold.objects.create(crop=page.crops.get(reading=SECRET), looks_like="number")
    campaign = launch(crowd_job(owner, "link", dataset=dataset))
    visit = admit(campaign, {}, "127.0.0.1")
    dataset.privacy = privacy
    dataset.save()
    return visit


def make_scan(owner):
    image = picture(SECRET_OF_SCAN)
    scan = Scan.objects.create(
        owner=owner,
        batch=ScanBatch.objects.create(owner=owner, name=f"{SECRET_OF_SCAN}.zip"),
        name=f"{SECRET_OF_SCAN}.png",
        pdf=ContentFile(SECRET_OF_SCAN.encode(), "scan.pdf"),
        page_count=1,
        status=Status.DONE,
    )
    words = [Word(SECRET_OF_SCAN, quad_of(0, 0, 9, 9))]
    ScanPage.objects.create(
        scan=scan,
        number=1,
        width=9,
        height=9,
        image=ContentFile(image, "page.png"),
        words=msgspec.to_builtins(words),
        terms=index_terms(owner.pk, words),
    )
    return scan


def secrets_in(content):
    """The secrets whose text or picture is in a response: inline, whole or zipped."""
    if zipfile.is_zipfile(io.BytesIO(content)):
        archive = zipfile.ZipFile(io.BytesIO(content))
        content = b"".join(map(archive.read, archive.namelist()))
    return {
        secret
        for secret in (SECRET, SECRET_OF_SCAN)
        if any(sign in content for sign in signs_of(secret))
    }


def signs_of(secret):
    pictures = [picture(secret), picture(secret, (200, 64))]  # As a crop, and as a page.
    return [secret.encode(), *pictures, *map(b64encode, pictures)]
