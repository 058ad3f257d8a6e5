"""Each action against what can happen between opening its page and pressing its button.

An action is given the rows as they were when the page was opened. It must then do its work once,
or refuse in words. It may never crash, act twice, or leave anything out of step with the facts.
"""

import json
from collections import Counter
from contextlib import contextmanager
from copy import deepcopy
from decimal import Decimal

import pytest
from django.core.exceptions import ObjectDoesNotExist, PermissionDenied
from django.core.files.base import ContentFile
from django.db import connection, transaction
from django.urls import reverse
from django.utils import timezone

from dropturk.accounts import actions as accounts
from dropturk.accounts.models import Role, User
from dropturk.audit.models import Event
from dropturk.base.errors import Refused
from dropturk.datasets import actions as datasets
from dropturk.datasets.models import Document
from dropturk.datasets.ready_cut import cut_as_pages
from dropturk.fields import actions as field_runs
from dropturk.fields import rollout
from dropturk.fields.importing import import_labels
from dropturk.fields.models import FieldRun
from dropturk.jobs import actions as jobs
from dropturk.jobs.actions import fields, guidelines, review
from dropturk.payroll import actions as payroll
from dropturk.payroll.models import Statement
from dropturk.predictions import actions as predictions
from dropturk.questions import actions as questions
from dropturk.scans import actions as scans
from dropturk.scans import field_values
from dropturk.scans.models import Scan
from dropturk.webhooks import actions as webhooks
from dropturk.workflows import retention
from dropturk.workflows.checking import differences
from dropturk.workflows.ending import end_job
from dropturk.workflows.scan_batches import delete_batch
from ocr_bridge.fields.schema import Value
from tests.access.world import World
from tests.api.client import Api
from tests.factories import make_page, make_pool, make_user
from tests.fields.helpers import finished_field_run
from tests.jobs.crew import answer, start
from tests.jobs.test_concurrency import at_once

pytestmark = pytest.mark.privacy

# Pages and the API answer the last of these with 404.
REFUSALS = (Refused, PermissionDenied, ObjectDoesNotExist)
TOTAL = [Value("total", "1.00")]

# On a data set. They are in an order in which each can follow those before it.
ON_THE_DATA = {
    "set the unit": lambda w: datasets.set_unit(w.owner, w.dataset, "lines"),
    "revise instructions": lambda w: guidelines.revise_instructions(w.owner, w.job, "New", 1),
    "answer a question": lambda w: questions.answer_question(w.owner, w.question, "Yes", True),
    "remove an example": lambda w: guidelines.remove_example(w.owner, w.other_example),
    "decide a contest": lambda w: questions.decide_contest(w.owner, w.contest, is_upheld=True),
    "take back a review": lambda w: review.take_back(w.owner, w.decision),
    "close a period": lambda w: payroll.close_period(w.owner, timezone.localdate()),
    "adjust pay": lambda w: jobs.adjust_pay(w.owner, w.standing, "bonus", Decimal(2), "Thanks"),
    "choose models": lambda w: predictions.choose_models(w.owner, w.dataset, None, None),
    "take back fields": lambda w: fields.take_back(w.owner, w.field_template, w.page, w.decided),
    "decide fields": lambda w: fields.decide(w.owner, w.field_template, w.other, TOTAL, seen=0),
    "import fields": lambda w: import_labels(w.owner, w.field_template, w.dataset, w.field_file()),
    "compare fields": lambda w: field_runs.start_comparison(w.owner, w.field_run),
    "cancel a field run": lambda w: field_runs.cancel_run(w.owner, w.waiting_run),
    "promote": lambda w: rollout.promote(w.owner, w.field_run, "live", override=True),
    "roll back": lambda w: rollout.roll_back(w.owner, w.shadow_run),
    "hand over": lambda w: jobs.change_workforce(w.owner, w.job, w.other_pool),
    "end": lambda w: end_job(w.owner, w.job),
    "archive": lambda w: jobs.archive_job(w.owner, w.ended_job),
    "delete": lambda w: jobs.delete_job(w.owner, w.ended_job),
    "cut as pages": lambda w: cut_as_pages(w.owner, w.ready_cut),
    "withdraw": lambda w: retention.withdraw_document(w.owner, w.document),
}
ON_OTHER_THINGS = {
    "contest": lambda w: questions.contest(w.second_mistake.worker, w.second_mistake),
    "mark as paid": lambda w: payroll.mark_paid(w.owner, Statement.objects.all()),
    "use for scans": lambda w: field_runs.use_for_scans(w.owner, w.field_template),
    "change an endpoint": lambda w: predictions.change_endpoint(w.owner, w.endpoint, budget=5),
    "allow an origin": lambda w: webhooks.allow_origin(w.owner, "http://127.0.0.1:1"),
    "switch off": lambda w: webhooks.switch_off(w.owner, w.webhook),
    "delete a webhook": lambda w: webhooks.delete_webhook(w.owner, w.webhook),
    "remove an origin": lambda w: webhooks.remove_origin(w.owner, w.allowed_origin),
    "correct a scan": lambda w: field_values.correct(w.owner, w.scan, {"total": TOTAL}),
    "restore a word": lambda w: scans.restore_word(w.owner, w.scan_page, 0),
    "delete a batch": lambda w: delete_batch(w.owner, w.scan_batch),
}
ACTIONS = ON_OTHER_THINGS | ON_THE_DATA
# A second one is meant: it is another bonus, or has the work done again.
MAY_BE_REPEATED = {"adjust pay", "compare fields", "choose models"}


class OpenPages(World):
    """The world, with something for each action to do."""

    def __init__(self):
        super().__init__("internal")
        self.add_contests()
        self.other_example = self.job.examples.create(crop=self.contest.crop, version=1)
        jobs.adjust_pay(self.owner, self.standing, "bonus", Decimal(1), "Not yet on a statement")
        self.decided = self.page.field_decisions.get().pk
        self.other, self.imported = (make_page(self.dataset) for _ in range(2))
        self.other_pool = make_pool(make_user(Role.ANNOTATOR))
        self.ended_job, _ = start(self.dataset)
        end_job(self.owner, self.ended_job)
        self.add_field_runs()
        self.ready_cut = make_page(self.dataset, []).document
        Document.objects.filter(pk=self.ready_cut.pk).update(kind=Document.Kind.CROPS)
        scans.correct_word(self.owner, self.scan_page, 0, "Corrected")

    def add_contests(self):
        make_page(self.dataset)
        job, [worker] = start(self.dataset, people=1, overlap=1)
        for lease in answer(worker, job, "wrong", count=2):
            review.correct(self.owner, lease.task.crop, "right")
        first, self.second_mistake = job.answers.all()
        self.contest = questions.contest(worker, first)

    def add_field_runs(self):
        self.shadow_run = finished_field_run(self.owner, self.field_template, self.dataset)
        rollout.promote(self.owner, self.shadow_run, "shadow")
        self.waiting_run = FieldRun.objects.create(owner=self.owner, template=self.field_template)
        self.waiting_run.datasets.add(self.dataset)

    def field_file(self):
        labels = {self.imported.document.name: {"total": "2.00"}}
        return ContentFile(json.dumps(labels).encode(), "fields.json")


@pytest.fixture
def no_surprises(monkeypatch, true_suggestions):
    """No background work is done."""
    monkeypatch.setattr("dropturk.base.work.Work.enqueue", lambda _: None)


@pytest.fixture
def world(db, no_surprises):
    return OpenPages()


@contextmanager
def undone():
    with transaction.atomic():
        yield
        connection.check_constraints()
        transaction.set_rollback(True)


def attempt(name, world):
    """Whether it went through. Its actor is read anew, as at the start of any request."""
    pages = deepcopy(world)
    pages.owner = User.objects.get(pk=world.owner.pk)
    try:
        ACTIONS[name](pages)
    except REFUSALS:
        return False
    return True


def logged():
    return Counter(Event.objects.filter(hour=None).values_list("action", "subject_type"))


def test_done_twice_it_happens_once(world):
    repeated = set()
    for name in ACTIONS:
        with undone():
            before = logged()
            assert attempt(name, world), name
            once = logged()
            assert once != before, name
            attempt(name, world)
            repeated |= {name} if logged() != once else set()
            assert differences(world.dataset) == [], name
    assert repeated == MAY_BE_REPEATED


def test_done_by_two_at_once_it_happens_once(transactional_db, no_surprises):
    world, repeated = OpenPages(), set()
    for name in ACTIONS:
        before = logged()
        assert any(at_once(lambda name: attempt(name, world), [name] * 2)), name
        new = Event.objects.order_by("-pk").filter(hour=None)[: (logged() - before).total()]
        said = [(each.action, each.subject_type, each.subject_id) for each in new]
        repeated |= {name} if len(set(said)) < len(said) else set()
    assert repeated <= MAY_BE_REPEATED
    assert differences(world.dataset) == []


@pytest.mark.parametrize("is_erased", [False, True], ids=["hidden", "erased"])
def test_nothing_is_done_to_a_withdrawn_document(world, monkeypatch, is_erased):
    monkeypatch.setattr(retention, "STEPS_IN_A_REQUEST", 8 * is_erased)
    for document in world.dataset.documents.all():
        retention.withdraw_document(world.owner, document)
    about_documents = [
        *["contest", "answer a question", "decide a contest", "take back a review"],
        *["take back fields", "decide fields", "import fields", "cut as pages"],
    ]
    for name in ["contest", *ON_THE_DATA]:
        with undone():
            assert not (attempt(name, world) and name in about_documents), name
            assert differences(world.dataset) == [], name


def test_nothing_is_done_by_someone_who_has_lost_the_data_set(world):
    admin = make_user(Role.ADMIN)
    accounts.set_roles(admin, world.owner, set(Role) - {Role.ADMIN})
    datasets.give_dataset(admin, world.dataset, [])
    before = logged()
    assert [name for name in ON_THE_DATA if attempt(name, world)] == []
    assert logged() == before


def test_a_row_that_goes_while_a_request_is_on_it_is_not_found(world, client, monkeypatch):
    def erase_it_first(actor, scan):
        Scan.objects.filter(pk=scan.pk).delete()

    monkeypatch.setattr(retention, "withdraw_donation", erase_it_first)
    client.force_login(world.owner)
    assert client.post(reverse("scans:delete", args=[world.scan.pk])).status_code == 404
    assert Api(world.owner).send("delete", f"scans/{world.scan.pk}").status_code == 404
