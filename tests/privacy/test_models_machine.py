"""However models are moved about, withdrawn data enters service only by an audited overrule."""

from contextlib import ExitStack, suppress

import pytest
from django.db import transaction
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from dropturk.accounts.models import Role
from dropturk.audit.models import Event
from dropturk.base.errors import Refused
from dropturk.datasets.models import Dataset
from dropturk.registry.models import OcrModel, Stage
from dropturk.registry.serving import live_model
from dropturk.training import provenance, rollout
from tests.factories import make_dataset, make_page, make_user
from tests.training.helpers import finished_run, scored

pytestmark = pytest.mark.privacy

either = st.sampled_from([0, 1])


class Rollout(RuleBasedStateMachine):
    """Two models. Only the first learnt from the document that may be withdrawn."""

    def __init__(self):
        super().__init__()
        self.undo = ExitStack()
        self.undo.enter_context(transaction.atomic())
        self.undo.callback(transaction.set_rollback, True)
        self.engineer = make_user(Role.ENGINEER)
        self.dataset, other = make_dataset(self.engineer), make_dataset(self.engineer)
        self.document = make_page(self.dataset).document
        self.runs = [finished_run(self.engineer, each) for each in (self.dataset, other)]
        self.was_live, self.marked = [live_model()], None

    def teardown(self):
        self.undo.close()

    def enters_service(self, model, action, *arguments, override):
        overrules = Event.objects.filter(action="overrode the gate for", subject_id=model.pk)
        before = overrules.count()
        try:
            action(self.engineer, *arguments, override=override)
        except Refused:
            return False
        assert model != self.marked or (override and overrules.count() == before + 1)
        return True

    @rule(which=either, override=st.booleans())
    def promote(self, which, override):
        scored(run := self.runs[which])
        if self.enters_service(
            run.model, rollout.promote, run.model, Stage.LIVE, override=override
        ):
            self.was_live.append(run.model)

    @rule(override=st.booleans())
    def go_back(self, override):
        *earlier, live = self.was_live
        if earlier and self.enters_service(earlier[-1], rollout.roll_back, live, override=override):
            self.was_live.pop()

    @rule(which=either, override=st.booleans())
    def make_a_specialist(self, which, override):
        model = self.runs[which].model
        self.enters_service(model, rollout.assign, self.dataset, model, override=override)

    @rule(which=either)
    def retire(self, which):
        with suppress(Refused):
            rollout.promote(self.engineer, self.runs[which].model, Stage.RETIRED)

    @rule()
    def withdraw(self):
        provenance.forget_documents(self.engineer, [self.document])
        self.marked = self.runs[0].model

    @invariant()
    def history_is_kept_and_nothing_reads_that_should_not(self):
        assert live_model() == self.was_live[-1]
        assert self.marked not in rollout.models_on_offer()
        retired = OcrModel.objects.filter(stage=Stage.RETIRED)
        assert not Dataset.objects.filter(model__in=retired).exists()


def test_no_sequence_of_stages_loses_history_or_passes_the_gate_unseen(db):
    run_state_machine_as_test(Rollout, settings=settings(max_examples=15, stateful_step_count=20))
