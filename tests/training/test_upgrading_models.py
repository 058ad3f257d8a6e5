from importlib import import_module
from types import SimpleNamespace
from unittest.mock import Mock

from django.apps import apps

from dropturk.datasets.models import Dataset
from dropturk.registry.models import OcrModel, Stage
from tests.training.helpers import finished_run

PREDECESSORS = "0002_predecessors_and_untrusted_models"


def test_uploads_and_their_descendants_become_untrusted_and_specialists_stay(engineer, dataset):
    uploaded = OcrModel.objects.create(name="Uploaded", archive="a.zip", stage=Stage.RETIRED)
    child = finished_run(engineer, dataset, parent=uploaded).model
    OcrModel.objects.filter(pk=finished_run(engineer, dataset).model_id).update(archive="b.zip")
    Dataset.objects.update(model=uploaded)
    migration = import_module("dropturk.training.migrations.0003_uploaded_and_specialist_models")
    migration.mark_uploaded_models(apps, None)
    migration.show_specialists_as_candidates(apps, None)
    assert set(OcrModel.objects.filter(is_untrusted=True)) == {uploaded, child}
    assert OcrModel.objects.get(pk=uploaded.pk).stage == Stage.CANDIDATE


def test_the_chain_of_replaced_models_becomes_predecessors():
    first = SimpleNamespace(pk=1, replaced=None)
    second = SimpleNamespace(pk=2, replaced=first)
    live = SimpleNamespace(pk=3, replaced=second)
    assert predecessors_of(live) == [1, 2]
    first.replaced = second  # It was live twice, which had overwritten what came before it.
    assert predecessors_of(first) == [1, 2]


def predecessors_of(live):
    then = Mock()
    rows = then.get_model.return_value.objects
    rows.filter.return_value.first.return_value = live
    import_module(f"dropturk.registry.migrations.{PREDECESSORS}").keep_predecessors(then, None)
    return [call.kwargs["model"].pk for call in rows.create.call_args_list]
