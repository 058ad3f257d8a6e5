import hashlib

from dropturk.training import actions
from tests.factories import make_dataset
from tests.samples import upload
from tests.training.helpers import finished_run, scored


def test_an_export_is_filtered_checksummed_and_deleted(api, world, background):
    with background():
        started = api.post(
            "exports", datasets=[world.dataset.pk], format="csv", origins=["reviewed"]
        )
    path = f"exports/{started['id']}"
    export = api.get(path)
    assert (export["status"], export["total"], export["privacy"]) == ("done", 2, "confidential")
    assert hashlib.sha256(api.get(f"{path}/download")).hexdigest() == export["sha256"]
    api.delete(path)
    assert api.list("exports", format="csv") == []


def test_an_import_keeps_the_forms_defaults_and_can_be_discarded(api, world):
    table = upload("labels.csv", b"file,text\n")
    started = api.upload("label-imports", dataset=world.dataset.pk, files=table, use="gold")
    options = {"use": "gold", "replace": False, "whole_pages": True, "empty_is_blank": False}
    assert started["options"] == options | {"model_name": ""}
    api.delete(f"label-imports/{started['id']}")
    assert len(api.list("label-imports")) == 1


def test_runs_and_rules_are_started_and_stopped(api, world, monkeypatch):
    monkeypatch.setattr(actions, "require_packages", lambda: None)
    datasets = [world.dataset.pk]
    assert "minutes" in api.refusal("runs", datasets=datasets, minutes=0)
    run = api.post("runs", datasets=datasets, minutes=1, goal="Read totals", rereads=True)
    assert run["rereads"]
    api.post(f"runs/{run['id']}/cancel")
    assert [each["goal"] for each in api.list("runs", status="cancelled")] == ["Read totals"]

    world.run.snapshot = world.export
    world.run.save()
    assert api.post(f"runs/{world.run.pk}/repeat")["repeat_of"] == world.run.pk

    rule = api.post("rules", datasets=datasets, every_labels=500, rereads=True)
    assert (rule["new_labels"], rule["rereads"]) == (2, True)
    api.delete(f"rules/{rule['id']}")
    assert api.send("get", f"rules/{rule['id']}").status_code == 404


def test_a_model_goes_live_only_through_the_gate_and_rolls_back(api, world):
    model, [bundled] = world.model.pk, api.list("models", stage="live")
    scored(world.run, right=800)
    assert [check["name"] for check in api.get(f"models/{model}/objections")] == ["better"]
    assert "The gate refuses" in api.refusal(f"models/{model}/promote", stage="live")
    scored(world.run, right=950)
    api.post(f"models/{model}/promote", stage="live")
    assert api.get(f"models/{model}")["stage"] == "live"
    api.post(f"models/{model}/roll-back")
    assert api.list("models", stage="live")[0]["id"] == bundled["id"]

    dataset = world.dataset.pk
    comparison = api.post("comparisons", challenger=model, datasets=[dataset])
    assert (comparison["incumbent"], comparison["result"]) == (bundled["id"], None)
    api.post(f"datasets/{dataset}/set-model", model=model)
    assert api.get(f"datasets/{dataset}")["model"] == model


def test_a_downloaded_model_keeps_its_class_when_uploaded_again(api, owner):
    trained = finished_run(owner, make_dataset(owner)).model
    folder = upload("model.zip", api.get(f"models/{trained.pk}/download"))
    assert api.upload("models", name="Copy", file=folder, privacy="public")["privacy"] == "internal"
    assert "not in the list yet" in api.refusal("models/add-engine", engine="native")
