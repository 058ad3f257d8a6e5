"""Random runs of everything that people can do to field labels."""

from contextlib import suppress

from hypothesis import strategies as st
from hypothesis.stateful import initialize, invariant, rule

from dropturk.accounts.models import Role
from dropturk.base.errors import Refused
from dropturk.datasets.models import Page
from dropturk.jobs import actions, field_labels
from dropturk.jobs.actions import fields as review
from dropturk.jobs.actions.review import accept_majorities, ask_all_again
from dropturk.jobs.actions.templating import create_template, revise_template
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.models import Job
from dropturk.jobs.upkeep import keep_up
from ocr_bridge.fields.schema import Value
from tests.factories import make_dataset, make_page, make_pool, make_user
from tests.jobs.machine import RUNS, Work, one_of, overlaps, picks, run

TOTAL = "12.50"


def design(*names):
    return {"schema": {"fields": [{"name": name} for name in names]}, "shows_suggestion": True}


class Fields(Work):
    @initialize(overlap=overlaps)
    def set_up(self, overlap):
        self.workers = [make_user(Role.ANNOTATOR) for _ in range(3)]
        self.pool = make_pool(*self.workers, pay_per_answer=1)
        self.readers = make_pool(*self.workers[1:])
        self.dataset = make_dataset(self.manager)
        self.template = create_template(self.manager, "Totals", "fields", **design("total"))
        for _ in range(3):
            make_page(self.dataset, [f"Total {TOTAL}"], confidence=1)
        self.start_job(overlap)

    def page(self, pick):
        return one_of(Page.objects.order_by("pk"), pick)

    def reply(self, job, held, reading):
        """The usual reading confirms whatever is shown, a planted mistake included."""
        if reading == {"text": "a"}:
            values = KINDS["fields"].present(job, [held])[0]["values"]
        else:
            text = {"a": TOTAL, "b": "7"}.get(reading.get("text"), "")
            values = [{"field": "total", "text": text}]
        return {"detail": {"values": values}}

    @rule(overlap=overlaps)
    def start_job(self, overlap):
        with suppress(Refused):
            actions.create_job(
                self.manager, self.dataset, self.template, self.pool, name="F", overlap=overlap
            )

    @rule(job=picks)
    def add_a_page(self, job):
        make_page(self.dataset, [f"Total {TOTAL}"], confidence=1)
        with suppress(Refused):
            if job := self.job(job):
                actions.add_new_words(self.manager, job)

    @rule(names=st.sampled_from([["total"], ["total", "vendor"]]))
    def revise_the_template(self, names):
        self.template = revise_template(self.manager, self.template, **design(*names))

    @rule(page=picks, text=st.sampled_from([TOTAL, "7", ""]), is_gold=st.booleans())
    def decide(self, page, text, is_gold):
        values = [Value("total", text)]
        review.decide(self.manager, self.template, self.page(page), values, is_gold=is_gold)

    @rule(page=picks)
    def take_back(self, page):
        page = self.page(page)
        if decision := field_labels.standing_decisions(self.template).filter(page=page).first():
            review.take_back(self.manager, self.template, page, decision.pk)

    @rule(job=picks, act=st.sampled_from([ask_all_again, accept_majorities]))
    def clear_disputes(self, job, act):
        with suppress(Refused):
            if job := self.job(job):
                act(self.manager, job)

    @rule()
    def background_round(self):
        for job in Job.objects.all():
            keep_up(job)

    @invariant()
    def no_planted_mistake_becomes_a_label(self):
        pages = list(Page.objects.values_list("pk", flat=True))
        for label in field_labels.labels_of(self.template, pages).values():
            assert {value.text for value in label.values} <= {TOTAL, "7"}


def test_field_labels_follow_from_the_facts_after_any_run_of_actions(manager):
    run(Fields, manager, RUNS // 2)
