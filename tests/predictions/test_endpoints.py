import json
import time
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.test import Client

from dropturk.audit.models import Event
from dropturk.datasets.models import Dataset, Split
from dropturk.predictions import actions, calling, links, reading, tasks
from dropturk.predictions.models import Endpoint
from dropturk.predictions.protocols import PROTOCOLS, Reply
from dropturk.workflows.retention import withdraw_document
from tests.factories import make_page, picture


def readings(api):
    return [crop["reading"] for crop in api.list("crops")]


def test_it_is_asked_as_the_protocol_says_and_never_twice(api, dataset, model, stand_in, preread):
    make_page(dataset, ["one", "two"])
    make_page(dataset, ["held out"], split=Split.TEST)
    stand_in.teach({"one": " One\n", "two": "An essay. " * 200})

    assert preread(first=model)["status"] == preread(first=model)["status"] == "done"

    assert readings(api) == ["One", "two", "held out"]
    (path, key, body), _ = stand_in.requests
    assert (path, key) == ("/v1/chat/completions", "Bearer sesame")
    assert (body["model"], body["temperature"]) == ("vision-1", 0)
    assert "sesame" not in str(api.list("endpoints")) + str(list(Event.objects.values()))


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        ((401, {}, {"error": "Wrong key"}), r'401 Unauthorized. {"error": "Wrong key"}'),
        ((307, {"Location": "/elsewhere"}, {}), "redirects are not followed"),
        ((200, {}, ["Not a completion"]), "in another form"),
        ((200, {}, "a" * 2**20), "more than a megabyte"),
        (("hang", {}, {}), "did not answer in 1 seconds"),
    ],
    ids=["refusal", "redirect", "shape", "size", "silence"],
)
def test_one_that_cannot_read_the_sample_is_not_added(api, stand_in, monkeypatch, trouble, cause):
    if trouble[0] == "hang":
        monkeypatch.setattr(calling, "TIMEOUT_SECONDS", 1)
    stand_in.troubles = [trouble]
    about = {"name": "Vision", "protocol": "openai", "served_name": "a", "url": stand_in.url}
    assert cause in api.refusal("endpoints", **about)
    assert (api.list("endpoints"), len(stand_in.requests)) == ([], 1)


def test_a_busy_one_is_retried_and_an_outage_loses_nothing(api, dataset, model, stand_in, preread):
    make_page(dataset, ["one"])
    stand_in.teach({"one": "One"})
    stand_in.troubles = [(503, {}, {})] * 5
    failed = preread(first=model)
    assert (failed["status"], failed["message"]) == (
        "failed",
        "Vision answered 503 Service Unavailable.",
    )
    assert (preread(first=model)["status"], readings(api)) == ("done", ["One"])
    assert api.get(f"endpoints/{model}")["requests"] == 1 + len(stand_in.requests) == 7


def test_one_bad_image_is_passed_over_but_a_bad_key_stops_it(
    api, dataset, model, stand_in, preread
):
    make_page(dataset, ["one", "unknown"])
    stand_in.teach({"one": "One"})
    stand_in.troubles = [(401, {}, {})] * 7
    assert "401" in preread(first=model)["message"]
    assert api.list("predictions") == []
    assert (preread(first=model)["status"], readings(api)) == ("done", ["One", "unknown"])


def test_it_stops_at_its_budget_and_goes_on_in_slices(
    api, dataset, model, stand_in, preread, monkeypatch
):
    monkeypatch.setattr(reading, "SLICE_SECONDS", 0)
    make_page(dataset, list("abcde"))
    stand_in.teach({letter: letter.upper() for letter in "abcde"})
    api.patch(f"endpoints/{model}", budget=4, concurrency=2)
    assert "used its budget" in preread(first=model)["message"]
    assert (readings(api), len(stand_in.requests)) == (list("ABCde"), 3)
    api.patch(f"endpoints/{model}", budget=100)
    assert (preread(first=model)["status"], readings(api)) == ("done", list("ABCDE"))


@pytest.mark.privacy
def test_it_gets_only_its_class_and_that_is_audited(api, dataset, model, stand_in, background):
    document = make_page(dataset, ["one"]).document
    stand_in.teach({"one": "One"})
    choice = {"dataset": dataset.pk, "first": model, "second": None}
    with background():
        api.post("prereadings", **choice)
        api.post(f"datasets/{dataset.pk}/reclassify", privacy="internal")
    assert "public data at most" in api.list("prereadings")[0]["message"]
    assert "public data at most" in api.refusal("prereadings", **choice)
    api.patch(f"endpoints/{model}", highest_privacy="internal", is_on=False)
    assert "switched Vision off" in api.refusal("prereadings", **choice)
    assert stand_in.requests == []

    api.patch(f"endpoints/{model}", is_on=True)
    with background():
        api.post("prereadings", **choice)
    [sent] = Event.objects.filter(action="sent to a model")
    assert (sent.subject_id, sent.detail) == (document.pk, {"model": model})
    api.patch(f"endpoints/{model}", highest_privacy="public")
    assert api.get(f"models/{model}")["privacy"] == "internal"


@pytest.mark.privacy
def test_it_never_reads_a_page_or_a_scan(api, dataset, model):
    for stage in ("shadow", "canary", "live"):
        promotion = {"stage": stage, "percent": 10, "override": True}
        assert "only single words" in api.refusal(f"models/{model}/promote", **promotion)
    assert "only single words" in api.refusal(f"datasets/{dataset.pk}/set-model", model=model)
    assert api.get(f"datasets/{dataset.pk}")["model"] is None


@pytest.mark.django_db(transaction=True)
def test_a_label_studio_backend_fetches_its_images(api, owner, dataset, stand_in, live_server):
    make_page(dataset, ["one"])
    stand_in.teach({"one": "One"})
    about = {"url": stand_in.url, "site": live_server.url, "key": "name:word"}
    endpoint, sample = actions.register_endpoint(owner, "Backend", "label_studio", **about)
    actions.choose_models(owner, dataset, endpoint.model, None)
    [crop] = api.list("crops")
    assert (sample, crop["reading"], crop["confidence"]) == (links.SAMPLE_TEXT, "One", 0.75)
    assert [path for path, *_ in stand_in.requests] == ["/setup", "/predict"] * 2
    assert stand_in.requests[0][1] == "Basic bmFtZTp3b3Jk"


@pytest.mark.privacy
def test_a_link_shows_one_crop_briefly_and_only_within_the_class(dataset, model, monkeypatch):
    crop = make_page(dataset, ["one"]).crops.get()
    link, fetch = links.link_to(Endpoint.objects.get(), crop.pk), Client().get
    assert fetch(link).content == picture("one")
    assert fetch(link + "a").status_code == 404
    with monkeypatch.context() as patch:
        patch.setattr(links, "LIFE", timedelta(seconds=-1))
        assert fetch(link).status_code == 404
    Dataset.objects.update(privacy="internal")
    assert fetch(link).status_code == 404


def textarea(text, **more):
    return {"type": "textarea", "value": {"text": [text]}, **more}


@pytest.mark.parametrize(
    ("protocol", "body", "expected"),
    [
        ("openai", {"choices": [{"message": {"content": None, "refusal": "No"}}]}, Reply("")),
        (
            "openai",
            {"choices": [{"message": {"content": "To"}, "finish_reason": "length"}]},
            Reply(""),
        ),
        (
            "openai",
            {"choices": [{"message": {"content": "a"}, "logprobs": {"content": [{"logprob": 0}]}}]},
            Reply("a", 1),
        ),
        ("label_studio", {"results": []}, Reply("")),
        ("label_studio", {"results": [[{"result": [textarea("a")]}]]}, Reply("a")),
        (
            "label_studio",
            {"results": [{"result": [{"type": "polygon"}, textarea("a", score=1), textarea("b")]}]},
            Reply("a b", 1),
        ),
    ],
)
def test_the_shapes_that_real_servers_answer_in(protocol, body, expected):
    assert PROTOCOLS[protocol].reply(json.dumps(body).encode()) == expected


@pytest.mark.privacy
def test_a_document_withdrawn_before_a_retry_is_not_sent_again(
    owner, dataset, model, stand_in, preread, monkeypatch
):
    document = make_page(dataset, ["one"]).document
    stand_in.troubles = [(503, {}, {})]
    clock = SimpleNamespace(
        monotonic=time.monotonic, sleep=lambda _: withdraw_document(owner, document)
    )
    monkeypatch.setattr(reading, "time", clock)
    assert (preread(first=model)["status"], len(stand_in.requests)) == ("done", 1)


@pytest.mark.parametrize("is_chosen_again", [False, True], ids=["undone", "repeated"])
def test_a_worker_stops_sending_once_the_choice_is_made_anew(
    api, dataset, model, stand_in, monkeypatch, is_chosen_again
):
    make_page(dataset, list("abc"))
    stand_in.teach({letter: letter.upper() for letter in "abc"})
    api.patch(f"endpoints/{model}", concurrency=1)
    plan = api.post("prereadings", dataset=dataset.pk, first=model, second=None)
    send = reading.Sender.read

    def send_and_choose(sender, crops):
        send(sender, crops)
        first = model if is_chosen_again else None
        api.post("prereadings", dataset=dataset.pk, first=first, second=None)

    monkeypatch.setattr(reading.Sender, "read", send_and_choose)
    tasks.preread(plan["id"])

    assert len(stand_in.requests) == 1
