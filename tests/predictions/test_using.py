"""Imported predictions, and what any further model does: pre-read, vote and stand in Compare."""

import pytest
from django.utils import timezone

from dropturk.datasets.models import Crop, Document, Split
from dropturk.predictions import prereading
from dropturk.predictions.models import Prediction
from dropturk.predictions.votes import second_votes
from dropturk.registry.models import OcrModel
from dropturk.training import comparing
from dropturk.training.models import Rereading
from tests.factories import give_label, make_page
from tests.jobs import crew
from tests.samples import upload


@pytest.fixture
def import_file(api, dataset, background):
    """Returns the counts of the report."""

    def run(name, text, **options):
        with background():
            file = upload(name, text.encode())
            sent = api.upload("label-imports", dataset=dataset.pk, files=file, **options)
        if api.get(f"label-imports/{sent['id']}/report")["changes_anything"]:
            with background():
                api.post(f"label-imports/{sent['id']}/confirm")
        return api.get(f"label-imports/{sent['id']}/report")["counts"]

    return run


def ready_cut(dataset, readings, **options):
    crops = list(make_page(dataset, readings, **options).crops.order_by("pk"))
    for crop in crops:
        Crop.objects.filter(pk=crop.pk).update(page=None, quad=None, name=f"{crop.reading}.png")
    return crops


def readings(api):
    return [(crop["reading"], crop["confidence"]) for crop in api.list("crops")]


def test_predictions_are_kept_beside_ours_until_chosen_and_that_can_be_undone(
    api, dataset, import_file, preread
):
    ready_cut(dataset, ["one", "two"])
    table = "file,text,confidence\none.png,One,0.7\ntwo.png,,0.1\n"
    options = {"use": "predictions", "model_name": "Paddle 5"}
    assert import_file("a.csv", table, **options) == {"new": 2}
    assert import_file("a.csv", table, **options) == {"same": 2}
    [model] = api.list("models", name="Paddle 5")
    ours = [("one", 0.9), ("two", 0.9)]
    assert readings(api) == ours

    preread(first=model["id"])
    assert readings(api) == [("One", 0.7), ("two", 0.9)]
    import_file("a.csv", table.replace("One", "Once"), **options)
    assert readings(api)[0] == ("Once", 0.7)
    preread()
    assert readings(api) == ours


def test_a_words_script_follows_the_reading_that_stands(api, dataset, import_file, preread):
    ready_cut(dataset, ["one"])
    import_file("a.csv", "file,text\none.png,один\n", use="suggestions")
    assert api.list("crops")[0]["script"] == "Cyrl"
    preread()
    assert api.list("crops")[0]["script"] == "Latn"


def test_suggestions_read_first_outlast_a_rereading_and_lose_nothing(
    api, dataset, import_file, preread, background
):
    ready_cut(dataset, ["one"])
    crew.start(dataset)
    import_file("a.csv", "file,text\none.png,One\n", use="suggestions")
    with background():
        Rereading.objects.create().enqueue()
    assert readings(api) == [("One", 0.5)]
    preread()
    assert readings(api) == [("one", 0.9)]


def test_predictions_cannot_be_added_to_a_model_that_runs_here(api, dataset):
    ready_cut(dataset, ["one"])
    form = {"dataset": dataset.pk, "use": "predictions", "model_name": "bundled"}
    sent = api.send("post", "label-imports", form | {"files": upload("a.csv", b"a")}, upload=True)
    assert "already a model named" in sent.json()["error"]


def test_a_models_own_boxes_are_laid_on_ours_and_change_none(api, dataset, import_file):
    page = make_page(dataset, ["New York", "two", "six"])
    boxes = [(8, 10, 80, 42, "New"), (90, 10, 180, 42, "York"), (6, 64, 190, 156, "two six")]
    icdar = "".join(f"{a},{b},{c},{b},{c},{d},{a},{d},{text}\n" for a, b, c, d, text in boxes)
    before = api.list("crops")
    counts = import_file(page.document.name.replace(".png", ".txt"), icdar, use="predictions")
    assert (counts, api.list("crops")) == ({"new": 1, "no_crop": 1}, before)
    assert [each["text"] for each in api.list("predictions")] == ["New York"]


def test_an_endpoint_and_an_import_are_compared_on_the_words_that_both_read(
    api, owner, dataset, model, stand_in, import_file, background, client, monkeypatch
):
    monkeypatch.setattr(comparing, "GENERAL_SET", comparing.GENERAL_SET / "01.txt")
    monkeypatch.setattr(comparing, "LANGUAGE_SET", comparing.LANGUAGE_SET / "fr.txt")
    for crop in ready_cut(dataset, ["Date", "Total", "Name"], split=Split.TEST):
        give_label(crop, crop.reading)
    stand_in.teach({"Date": "Date", "Total": "Total", "Name": "Mane"})
    import_file("a.csv", "file,text\nDate.png,Date\nTotal.png,\n", use="predictions")
    [imported] = api.list("models", name="Imported predictions")

    def compare(**models):
        with background():
            started = api.post("comparisons", challenger=model, datasets=[dataset.pk], **models)
        assert client.get(f"/models/comparisons/{started['id']}/").status_code == 200
        result = api.get(f"comparisons/{started['id']}")["result"]
        return [
            (result[side]["right"], result[side]["words"]) for side in ("challenger", "incumbent")
        ]

    client.force_login(owner)
    assert compare(incumbent=imported["id"]) == [(2, 2), (1, 2)]
    assert compare() == [(2, 3), (3, 3)]
    assert len(stand_in.requests) == 3


@pytest.mark.parametrize(("read_as", "accuracy"), [("known", 1), ("wrong", 0)])
def test_a_second_vote_counts_for_what_held_out_labels_say_it_is_worth(
    dataset, model, stand_in, preread, read_as, accuracy
):
    held_out = list(make_page(dataset, ["known"] * 40, split=Split.TEST).crops.all())
    for crop in held_out:
        give_label(crop, "known")
    [word] = make_page(dataset, ["Total"]).crops.all()
    stand_in.teach({"known": read_as, "Total": "Total"})
    plan = preread(second=model)
    assert (plan["second_judged"], plan["second_accuracy"]) == (40, accuracy)
    votes = second_votes(dataset, [word, *held_out])
    assert list(votes) == [word.pk]
    assert votes[word.pk].accuracy == pytest.approx(accuracy, abs=0.15)


@pytest.mark.parametrize("has_second", [True, False])
def test_a_second_vote_saves_an_answer_where_our_model_is_wrong(
    dataset, model, stand_in, preread, has_second
):
    [word] = make_page(dataset, ["Tota1"], confidence=0.1).crops.all()
    stand_in.teach({"Tota1": "Total"})
    preread(second=model if has_second else None)
    job, [worker, _] = crew.start(dataset, people=2, target=0.97)
    crew.answer(worker, job, "Total")
    assert bool(crew.label_of(word)) == has_second


def test_two_models_give_no_label_that_nobody_typed(dataset, model, stand_in, preread):
    [word] = make_page(dataset, ["Total"], confidence=0.999).crops.all()
    stand_in.teach({"Total": "Tota1"})
    preread(second=model)
    job, [worker] = crew.start(dataset, people=1, overlap=1)
    crew.answer(worker, job, "Sum")
    assert crew.label_of(word).text == "Sum"


def test_a_model_that_runs_here_can_vote_second_and_new_documents_are_read(
    api, dataset, preread, background
):
    [bundled] = api.list("models", stage="live")
    preread(second=bundled["id"])
    document = make_page(dataset, ["Total"]).document
    Document.objects.update(finished_at=timezone.now())
    with background():
        prereading.keep_up()
    assert Prediction.objects.get().text == "Total"
    with background():
        api.delete(f"documents/{document.pk}")
    assert not Prediction.objects.exists()


def test_a_trained_model_gets_no_vote_on_a_word_whose_label_it_may_have_learnt(dataset, preread):
    make_page(dataset, ["Total", "Date"])
    job, (worker, *_) = crew.start(dataset)
    [answered] = crew.answer(worker, job, "Sum")
    preread(second=OcrModel.objects.create(name="Child", parent=OcrModel.objects.get()).pk)
    assert Prediction.objects.get().crop != answered.task.crop


def test_a_model_that_learnt_from_withdrawn_data_gets_no_vote(api, dataset):
    model = OcrModel.objects.create(name="Marked", has_withdrawn_data=True)
    choice = {"dataset": dataset.pk, "first": None, "second": model.pk}
    assert "withdrawn document" in api.refusal("prereadings", **choice)


def test_a_retired_model_stops_reading_and_the_other_goes_on(
    api, dataset, model, stand_in, preread, background
):
    make_page(dataset, ["one"])
    stand_in.teach({"one": "One"})
    [bundled] = api.list("models", stage="live")
    preread(first=model, second=bundled["id"])
    with background():
        api.post(f"models/{model}/promote", stage="retired")

    [plan] = api.list("prereadings")
    assert (plan["first"], plan["second"], readings(api)) == (None, bundled["id"], [("one", 0.9)])
    assert "retired" in api.refusal("prereadings", dataset=dataset.pk, first=model, second=None)


def test_a_live_model_that_also_votes_is_not_retired_by_its_successor(api, preread):
    [bundled] = api.list("models", stage="live")
    preread(second=bundled["id"])
    successor = OcrModel.objects.create(name="Successor")
    api.post(f"models/{successor.pk}/promote", stage="live", override=True)
    assert api.get(f"models/{bundled['id']}")["stage"] == "candidate"
