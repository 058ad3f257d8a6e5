"""What a team's scripts and outside systems do meanwhile. Each system is a stand-in on loopback."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import httpx

from benchmarks.faults.traffic import PAGES, Traffic
from benchmarks.load.installation import browser
from benchmarks.load.jobs import dataset_of, drawn_words
from benchmarks.load.people import paper
from dropturk.accounts.models import Role, User
from dropturk.accounts.privacy import Privacy
from dropturk.base.work import Status
from dropturk.datasets.models import Crop, Dataset, Document, Split
from dropturk.exports.models import Export
from dropturk.field_models.models import FieldModel
from dropturk.fields.models import FieldRun
from dropturk.jobs.actions.fields import decide
from dropturk.jobs.outcomes.sampling import ENOUGH_SAMPLES
from dropturk.predictions.actions import register_endpoint
from dropturk.registry.models import OcrModel
from dropturk.scans.models import Scan, ScanBatch
from dropturk.tokens.actions import create_token, roles_on_offer
from dropturk.webhooks import actions as webhooks
from ocr_bridge.fields.labels import MIN_PAGES
from tests.factories import make_dataset, make_pool, make_user
from tests.fields.helpers import add_form, lab_template
from tests.predictions.stand_in import StandIn
from tests.samples import zip_of
from tests.webhooks.receiver import Receiver

WORDS_TO_PREREAD = 40
SCANS_A_BATCH = 2
# Each of these errands is run once in so many rounds.
ROUNDS_APART = 3
# So often a job starts on more test words than its sample takes.
ROUNDS_A_JOB = 6
HELD_OUT_WORDS = ENOUGH_SAMPLES + 100


class Integrations:
    """All that a round needs is made here, before the first fault."""

    def __init__(
        self, traffic: Traffic, receiver: Receiver, outsider: StandIn, rounds: int
    ) -> None:
        self.insist, self.receiver, user = traffic.insist, receiver, traffic.office.user
        _, token = create_token(user, "Faults", roles_on_offer(user))
        bearer = {"Authorization": f"Bearer {token}"}
        self.api = browser(f"{traffic.office.url}/api/v1/", headers=bearer)
        operator = User.objects.operator()
        webhooks.allow_origin(operator, receiver.origin)
        webhooks.create_webhook(user, receiver.origin, ["export", "run", "scan"])
        outsider.readings |= {image: text for text, image in drawn_words().items()}
        terms = {
            "url": outsider.url,
            "served_name": "stand-in",
            "highest_privacy": Privacy.INTERNAL,
        }
        self.outside_model = register_endpoint(operator, "Outside", "openai", **terms)[0].model
        self.unread = [dataset_of(WORDS_TO_PREREAD, user) for _ in range(0, rounds, ROUNDS_APART)]
        self.wastebasket, self.forms = make_dataset(user), make_dataset(user)
        self.template = lab_template(user)
        self._label_forms(user)
        self.batches: list[int] = []
        # It has no weights of its own, so it reads as the bundled model does.
        self.specialist = OcrModel.objects.create(name="Specialist", privacy=Privacy.PUBLIC)
        self.idlers = make_pool(make_user(Role.ANNOTATOR))
        self.idlers.managers.add(user)
        self.in_use = [job.dataset for job in traffic.jobs]
        self.held_out = [dataset_of(HELD_OUT_WORDS, user) for _ in range(0, rounds, ROUNDS_A_JOB)]
        Crop.objects.filter(document__dataset__in=self.held_out, label=None).update(
            split=Split.TEST
        )

    def _label_forms(self, user: User) -> None:
        for number, split in enumerate([*[Split.TRAIN] * MIN_PAGES, Split.TEST]):
            page, values = add_form(self.forms, number, split)
            # Learning needs only the words, and this process cannot reach the server's bucket.
            page.image.delete()
            page.document.file.delete()
            decide(user, self.template, page, values)

    def errands(self, round_: int) -> Iterator[Callable[[], None]]:
        yield partial(self.upload_and_withdraw, round_)
        if round_ % ROUNDS_APART == 0:
            yield partial(self.preread, self.unread[round_ // ROUNDS_APART])
            yield partial(self.scan_a_zip, round_)
        if round_ % ROUNDS_A_JOB == 0:
            dataset = self.held_out[round_ // ROUNDS_A_JOB]
            yield partial(self.start_an_idle_job, dataset)
            yield partial(self.choose_model, dataset, self.specialist.pk)
        for dataset in self.in_use:
            yield partial(self.choose_model, dataset, None if round_ % 2 else self.specialist.pk)

    def post(self, path: str, **request: Any) -> dict[str, Any]:
        return self.insist(lambda: self.api.post(path, **request).raise_for_status().json())

    def upload_and_withdraw(self, round_: int) -> None:
        """The withdrawal comes while the file is being cut."""
        file = {"file": ("mistake.tiff", paper(-1 - round_, PAGES))}
        document = self.post("documents", data={"dataset": self.wastebasket.pk}, files=file)

        def withdraw() -> None:
            response = self.api.delete(f"documents/{document['id']}")
            if response.status_code != httpx.codes.NOT_FOUND:  # An earlier try got through.
                response.raise_for_status()

        self.insist(withdraw)

    def preread(self, dataset: Dataset) -> None:
        choice = {"dataset": dataset.pk, "first": self.outside_model.pk, "second": None}
        self.post("prereadings", json=choice)

    def start_an_idle_job(self, dataset: Dataset) -> None:
        """Nobody works on it, so in the end its words show how they were drawn and read."""

        def start() -> None:
            job = {"name": "Idle", "dataset": dataset.pk, "pool": self.idlers.pk}
            response = self.api.post("jobs", json=job)
            if not response.is_client_error:  # Refused if an earlier try got through.
                response.raise_for_status()

        self.insist(start)

    def choose_model(self, dataset: Dataset, model: int | None) -> None:
        """The words that wait in its job are then read again."""
        path = f"datasets/{dataset.pk}/set-model"
        self.insist(lambda: self.api.post(path, json={"model": model}).raise_for_status())

    def scan_a_zip(self, round_: int) -> None:
        papers = {f"{round_}-{n}.tiff": paper(n, PAGES, lines=2) for n in range(SCANS_A_BATCH)}
        batch = self.post("scan-batches", files={"files": ("scans.zip", zip_of(papers))})
        self.batches.append(batch["id"])

    def learn_fields(self) -> None:
        self.post("field-runs", json={"template": self.template.pk, "datasets": [self.forms.pk]})

    def unheard_events(self) -> int:
        events = [json.loads(body) for _, _, body in self.receiver.requests]
        heard = {(event["type"], *event["data"].values()) for event in events}
        work: dict[str, Any] = {"export": Export, "scan": Scan, "field_run": FieldRun}
        return sum(
            (f"{name}.done", pk) not in heard
            for name, model in work.items()
            for pk in model.objects.filter(status=Status.DONE).values_list("pk", flat=True)
        )

    def unerased_documents(self) -> int:
        return Document.objects.filter(dataset=self.wastebasket).count()

    def findings(self) -> dict[str, int]:
        """Each of them should be nought."""
        waiting = Crop.objects.not_blind().filter(document__dataset__in=self.unread, label=None)
        sizes = {batch.pk: batch.scans.count() for batch in ScanBatch.objects.all()}
        compared = FieldModel.objects.filter(run__comparisons__status=Status.DONE)
        held_out = Crop.objects.filter(document__dataset__in=self.held_out, label=None)
        samples = Crop.objects.test_samples()
        return {
            "test_samples_off_the_cap": sum(
                abs(samples.filter(document__dataset=dataset).count() - ENOUGH_SAMPLES)
                for dataset in self.held_out
            ),
            "words_not_reread": held_out.not_blind().exclude(read_by=self.specialist).count(),
            "test_samples_reread": samples.filter(read_by=self.specialist).count(),
            "unheard_events": self.unheard_events(),
            "unerased_documents": self.unerased_documents(),
            "words_not_preread": waiting.exclude(read_by=self.outside_model).count(),
            "broken_batches": len(set(self.batches) - sizes.keys())
            + sum(size != SCANS_A_BATCH for size in sizes.values()),
            "broken_field_models": sum(
                abs(FieldRun.objects.count() - models.count())
                for models in (FieldModel.objects.all(), compared)
            ),
        }


@contextmanager
def integrations(traffic: Traffic, rounds: int) -> Iterator[Integrations]:
    with Receiver() as receiver, StandIn() as outsider:
        yield Integrations(traffic, receiver, outsider, rounds)
