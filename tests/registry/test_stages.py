import pytest
from django.core.exceptions import PermissionDenied

from dropturk.audit.models import Event
from dropturk.base.errors import Refused
from dropturk.registry.actions import record_shadow, roll_back, set_stage
from dropturk.registry.models import OcrModel, Stage
from dropturk.registry.serving import live_model, model_for_scan, shadow_model
from ocr_bridge.page import Page, Word, quad_of


@pytest.fixture
def first(db):
    return OcrModel.objects.create(name="First")


@pytest.fixture
def second(db):
    return OcrModel.objects.create(name="Second")


def test_rollbacks_retrace_the_promotions(engineer, first, second):
    set_stage(engineer, first, Stage.LIVE)
    set_stage(engineer, second, Stage.LIVE)
    assert live_model() == second
    roll_back(engineer, second)
    assert live_model() == first
    roll_back(engineer, first)
    assert live_model().name == "Bundled"
    assert Event.objects.filter(action="rolled back").count() == 2


def test_going_back_retraces_a_model_that_was_live_twice(engineer, first, second):
    for model in (first, second, first):
        set_stage(engineer, model, Stage.LIVE)
    names = []
    for _ in range(3):
        roll_back(engineer, live_model())
        names.append(live_model().name)
    assert names == ["Second", "First", "Bundled"]


def test_a_second_click_on_roll_back_changes_nothing(engineer, first, second):
    set_stage(engineer, first, Stage.LIVE)
    set_stage(engineer, second, Stage.LIVE)
    roll_back(engineer, second)
    with pytest.raises(Refused, match="not in service"):
        roll_back(engineer, second)
    assert live_model() == first


def test_some_model_is_always_live(engineer):
    with pytest.raises(Refused, match="No model was live before"):
        roll_back(engineer, live_model())
    with pytest.raises(Refused, match="is live"):
        set_stage(engineer, live_model(), Stage.RETIRED)


def test_a_new_shadow_takes_the_old_ones_place(engineer, first, second):
    set_stage(engineer, first, Stage.SHADOW)
    set_stage(engineer, second, Stage.SHADOW)
    assert shadow_model() == second
    assert model_for_scan("any") == live_model()


def test_raising_the_canarys_share_only_adds_scans(engineer, first):
    def read_at(percent):
        set_stage(engineer, first, Stage.CANARY, percent)
        return {key for key in range(300) if model_for_scan(key) == first}

    few, more = read_at(10), read_at(50)
    assert few < more
    assert 15 < len(few) < 45
    assert 120 < len(more) < 180


@pytest.mark.parametrize("percent", [0, 100, -5])
def test_a_canary_reads_some_scans_but_not_all(engineer, first, percent):
    with pytest.raises(Refused, match="1% to 99%"):
        set_stage(engineer, first, Stage.CANARY, percent)


def test_a_scan_may_name_its_own_model(engineer, first, second):
    set_stage(engineer, first, Stage.CANARY, 99)
    assert model_for_scan("any", chosen=second) == second


def test_shadow_reading_keeps_only_counts(first):
    def page(text):
        return Page(9, 9, tuple(Word(word, quad_of(0, 0, 1, 1)) for word in text.split()))

    record_shadow(first, [page("Total 12.50")], [page("Total 12.5O")])
    record_shadow(first, [page("Thank you")], [page("Thank you")])
    tally = first.shadow_tallies.get()
    assert (tally.pages, tally.disagreement) == (2, 0.25)


@pytest.mark.privacy
def test_only_engineers_change_stages(manager, first):
    with pytest.raises(PermissionDenied):
        set_stage(manager, first, Stage.LIVE)
