"""With the real trainer, readers and general set."""

import pytest

from dropturk.base.errors import Refused
from dropturk.datasets.models import Split
from dropturk.registry.folders import upload_model
from dropturk.registry.models import Stage
from dropturk.registry.serving import live_model
from dropturk.training import actions, rollout
from tests.training.helpers import labelled_page, worse_files, zipped


def test_a_deliberately_worse_model_is_refused(engineer, dataset, background):
    labelled_page(dataset, ["Date", "Name", "Balance", "12.50"] * 50, split=Split.TEST)
    worse = upload_model(engineer, "Worse", zipped(worse_files()))
    with background():
        actions.start_comparison(engineer, worse, live_model(), [dataset])
    with pytest.raises(Refused, match=r"Not better.*Regressed on the general set"):
        rollout.promote(engineer, worse, Stage.LIVE)
    assert live_model().name == "Bundled"
