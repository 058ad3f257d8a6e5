import pytest

from dropturk.accounts.actions import revoke_signature
from dropturk.accounts.models import Role
from dropturk.accounts.privacy import Privacy
from dropturk.base.errors import Refused
from dropturk.base.work import Status
from dropturk.registry.actions import set_stage
from dropturk.registry.models import OcrModel, Stage
from dropturk.training import actions, rollout
from dropturk.training.provenance import download_barrier, forget_documents, tighten
from tests.factories import make_dataset, make_user, sign_nda
from tests.training.helpers import finished_run, labelled_page, scored

pytestmark = pytest.mark.privacy


def test_a_run_inherits_the_strictest_class_of_its_data_and_its_parent(engineer, dataset):
    public = make_dataset(engineer, privacy=Privacy.PUBLIC)
    labelled_page(public)
    secret = OcrModel.objects.create(name="Secret", privacy=Privacy.CONFIDENTIAL)
    assert actions.start_run(engineer, [public]).privacy == Privacy.PUBLIC
    assert actions.start_run(engineer, [public, dataset]).privacy == Privacy.INTERNAL
    assert actions.start_run(engineer, [public], parent=secret).privacy == Privacy.CONFIDENTIAL


def test_a_stricter_class_reaches_models_and_their_descendants(engineer, dataset):
    model = finished_run(engineer, dataset).model
    finished_run(engineer, make_dataset(engineer, privacy=Privacy.PUBLIC), parent=model)
    for privacy in (Privacy.CONFIDENTIAL, Privacy.PUBLIC):
        dataset.privacy = privacy
        tighten(engineer, dataset)
        assert OcrModel.objects.filter(privacy=Privacy.CONFIDENTIAL).count() == 2


def test_withdrawal_marks_the_models_that_learnt_from_a_document(engineer, dataset):
    document = labelled_page(dataset).document
    other = make_dataset(engineer)
    labelled_page(other)
    run, clean = finished_run(engineer, dataset), finished_run(engineer, other).model
    child = finished_run(engineer, other, parent=run.model).model
    under_way = actions.start_run(engineer, [other], parent=child)
    scored(run)

    assert forget_documents(engineer, [document]) == [run.model, child]

    for row in (under_way, clean, child):
        row.refresh_from_db()
    assert under_way.status == Status.CANCELLED
    assert child.has_withdrawn_data
    assert not clean.has_withdrawn_data
    with pytest.raises(Refused, match="withdrawn"):
        actions.start_run(engineer, [other], parent=child)
    with pytest.raises(Refused, match="withdrawn"):
        rollout.promote(engineer, run.model, Stage.LIVE)
    set_stage(engineer, child, Stage.LIVE)
    assert actions.default_parent().name == "Bundled"


def test_a_confidential_model_is_downloaded_under_the_nda(manager, engineer):
    dataset = make_dataset(manager, engineer, privacy=Privacy.CONFIDENTIAL)
    labelled_page(dataset, uploader=manager)
    model = finished_run(engineer, dataset).model
    assert "NDA" in download_barrier(engineer, model)
    sign_nda(engineer)
    assert download_barrier(engineer, model) is None
    assert "not been given" in download_barrier(make_user(Role.ENGINEER, signed=True), model)
    assert "engineer role" in download_barrier(manager, model)


def test_one_person_downloads_what_they_trained_on_their_own_files(engineer):
    dataset = make_dataset(engineer, privacy=Privacy.CONFIDENTIAL)
    labelled_page(dataset, uploader=engineer)
    assert download_barrier(engineer, finished_run(engineer, dataset).model) is None


def test_training_on_from_a_confidential_model_is_no_way_round_the_nda(engineer):
    dataset = make_dataset(engineer, privacy=Privacy.CONFIDENTIAL)
    labelled_page(dataset, uploader=engineer)
    secret = OcrModel.objects.create(name="Secret", maker=make_user(Role.ENGINEER))
    assert "NDA" in download_barrier(engineer, finished_run(engineer, dataset, secret).model)


@pytest.mark.parametrize("ending", ["revoked", "taken off"])
def test_a_model_of_ones_own_uploads_is_lost_with_them(admin, engineer, ending):
    dataset = make_dataset(engineer, privacy=Privacy.CONFIDENTIAL)
    labelled_page(dataset, uploader=engineer)
    model = finished_run(engineer, dataset).model
    assert download_barrier(engineer, model) is None
    if ending == "revoked":
        revoke_signature(admin, engineer)
    else:
        dataset.staff.clear()
    assert download_barrier(engineer, model)
