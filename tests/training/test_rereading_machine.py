"""Jobs go on while test samples are drawn, and while one model after another reads their words."""

from contextlib import suppress
from itertools import count
from types import SimpleNamespace

from hypothesis import strategies as st
from hypothesis.stateful import initialize, invariant, rule

from dropturk.accounts.models import Role
from dropturk.base.errors import Refused
from dropturk.base.work import UNFINISHED, perform
from dropturk.datasets.models import Crop, Label, Origin, Split
from dropturk.jobs import actions
from dropturk.jobs.models import Answer, Job, Lease, Task
from dropturk.jobs.outcomes import sampling
from dropturk.jobs.upkeep import keep_up
from dropturk.registry.models import OcrModel, Stage
from dropturk.registry.serving import live_model
from dropturk.training import rereading, rollout
from dropturk.training.models import Rereading
from ocr_bridge.scripts import script_of
from tests.factories import make_dataset, make_page, make_pool, make_user
from tests.jobs.crew import start
from tests.jobs.machine import WordWork, one_of, overlaps, picks, run

# What each model reads in every word.
READS = {"Bundled": "a", "Second": "b", "Third": "б"}
ENOUGH_SAMPLES = 2


class Rereadings(WordWork):
    # What happens elsewhere while a model is busy reading.
    meanwhile = None

    @initialize(is_second_job=st.booleans())
    def set_up(self, is_second_job):
        self.engineer = make_user(Role.ENGINEER)
        self.dataset = make_dataset(self.manager, self.engineer)
        self.workers = [make_user(Role.ANNOTATOR) for _ in range(3)]
        self.pool, self.readers = make_pool(*self.workers), make_pool(*self.workers[1:])
        self.models = [
            live_model(),
            *(OcrModel.objects.create(name=name) for name in ("Second", "Third")),
        ]
        self.shown, self.answered = {}, {}
        for split in Split:
            self.add_a_page(None, split)
        self.start_job(None)
        if is_second_job:
            self.start_over_halfway(0, None)
        rollout.assign(self.engineer, self.dataset, self.models[1])

    @rule(overlap=overlaps)
    def start_job(self, overlap):
        with suppress(Refused):
            start(self.dataset, suggests=True, pool=self.pool, overlap=overlap)

    @rule(worker=picks, overlap=overlaps)
    def start_over_halfway(self, worker, overlap):
        """The new job draws its sample from words of which some have an answer but no label."""
        newest = -1
        self.lease_and_answer(newest, worker, {"text": "c"})
        self.what_was_shown_or_drawn_stays()
        self.end(newest, "end")
        self.start_job(overlap)

    @rule(job=picks, split=st.sampled_from(Split))
    def add_a_page(self, job, split):
        page = make_page(self.dataset, ["a"] * 4, split=split)
        page.crops.update(read_by=self.models[0], script="Latn")
        with suppress(Refused):
            if job is not None and (job := self.job(job)):
                actions.add_new_words(self.manager, job)

    @rule(model=picks)
    def choose_a_specialist(self, model):
        with suppress(Refused):
            rollout.assign(self.engineer, self.dataset, one_of([None, *self.models], model))

    @rule(model=picks, stage=st.sampled_from([Stage.LIVE, Stage.RETIRED, None]))
    def promote_or_roll_back(self, model, stage):
        (model := one_of(self.models, model)).refresh_from_db()
        with suppress(Refused):
            if stage:
                rollout.promote(self.engineer, model, stage, override=True)
            else:
                rollout.roll_back(self.engineer, model)

    @rule(which=picks, act=st.sampled_from(["answer", "choose", "withdraw", "redraw"]), pick=picks)
    def reread_a_slice(self, which, act, pick):
        acts = {
            "answer": lambda: self.lease_and_answer(pick, pick, {"text": "a"}),
            "choose": lambda: self.choose_a_specialist(pick),
            "withdraw": lambda: self.withdraw(pick),
            "redraw": lambda: (self.end(pick, "end"), self.start_job(None)),
        }
        if row := one_of(self.unfinished(), which):
            Rereadings.meanwhile = lambda: (acts[act](), self.what_was_shown_or_drawn_stays())
            perform(Rereading, row.pk, rereading.reread)
            Rereadings.meanwhile = None

    @rule()
    def background_round(self):
        for job in Job.objects.all():
            keep_up(job)
        for round_ in count():
            assert round_ < 200, "The re-reading never ends."
            rereading.catch_up()
            if not (row := self.unfinished().first()):
                break
            perform(Rereading, row.pk, rereading.reread)
        self.dataset.refresh_from_db()
        model = self.dataset.model or live_model()
        waiting = Crop.objects.not_blind().filter(
            tasks__state=Task.State.OPEN, document__is_withdrawn=False, decisions=None
        )
        for crop in waiting.exclude(pk__in=Lease.objects.values("task__crop")):
            assert (crop.read_by, crop.reading) == (model, READS[model.name])
            assert crop.script == script_of(crop.reading)

    def unfinished(self):
        return Rereading.objects.filter(status__in=UNFINISHED).order_by("pk")

    @invariant()
    def what_was_shown_or_drawn_stays(self):
        """A word keeps its reading once it is shown, and its draw once it is answered."""
        shown = Crop.objects.filter(pk__in=Lease.objects.values("task__crop"))
        # A turn takes the reading away, until it is turned back.
        as_cut = dict(shown.filter(rotation=0).values_list("pk", "reading"))
        self.shown = unchanged(self.shown, as_cut)
        answered = Crop.objects.filter(pk__in=Answer.objects.values("task__crop"))
        self.answered = unchanged(self.answered, dict(answered.values_list("pk", "is_spare")))

    @invariant()
    def no_model_has_a_say_on_the_test_side(self):
        assert not Crop.objects.filter(split=Split.TRAIN, is_spare=True).exists()
        on_test_side = Lease.objects.filter(task__crop__split=Split.TEST)
        assert not on_test_side.exclude(suggestion="").exists()
        helped = Label.objects.filter(origin__in=[Origin.MODEL, Origin.SUGGESTED])
        assert not helped.filter(crop__split=Split.TEST).exists()


def unchanged(before, now):
    assert {pk: before.get(pk, value) for pk, value in now.items()} == now
    return before | now


def reader_for(model):
    def recognize(images):
        if Rereadings.meanwhile:
            Rereadings.meanwhile()
        return [SimpleNamespace(text=READS[model.name], confidence=0.95) for _ in images]

    return SimpleNamespace(recognize=recognize)


def test_readings_and_test_samples_hold_through_any_run_of_actions(manager, monkeypatch):
    monkeypatch.setattr(sampling, "ENOUGH_SAMPLES", ENOUGH_SAMPLES)
    monkeypatch.setattr(rereading, "reader_for", reader_for)
    monkeypatch.setattr(rereading, "CROPS_AT_A_TIME", 3)
    monkeypatch.setattr(rereading, "SLICE_SECONDS", -1)
    run(Rereadings, manager)
