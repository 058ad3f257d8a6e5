"""What holds for every route: errors, paging, filters, throttling and the schema."""

import re
import threading
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.utils import timezone
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.validation import validate_schema
from jsonschema import Draft4Validator

from dropturk.accounts.models import Role
from dropturk.api import paging, wire
from dropturk.api.reference import openapi
from dropturk.api.resources import datasets
from dropturk.datasets.models import Crop
from dropturk.scans.donating import start_programme
from dropturk.tokens.actions import count_request
from tests.api.client import Api, operations
from tests.factories import make_dataset, make_page, make_user
from tests.marketplaces.helpers import TERMS
from tests.samples import upload

JUNK = [None, "nan", "\x00", "9" * 30, -1, [], {"a": [None]}, "9999-12-31"]


def error_of(response):
    assert set(response.json()) == {"code", "error", "fields"}
    return response.status_code, response.json()["code"]


def test_every_kind_of_error_has_one_shape(api, client, manager):
    api.post("datasets", name="Letters")
    raw = api.client.post
    failures = {
        (400, "refused"): api.send("post", "datasets", {"name": "letters"}),
        (400, "invalid"): raw("/api/v1/datasets", b'{"name": "\xff"}', "application/json"),
        (401, "unauthenticated"): client.get("/api/v1/datasets"),
        (403, "forbidden"): Api(manager).send("get", "runs"),
        (404, "not_found"): api.send("get", "datasets/99999"),
        (405, "method_not_allowed"): api.send("delete", "datasets"),
        (415, "unsupported_media_type"): raw("/api/v1/datasets", "name=a", "text/plain"),
    }
    assert [error_of(response) for response in failures.values()] == list(failures)
    for path in ("nothing", "datasets/", "datasets/" + "9" * 30, "../v2/datasets"):
        assert error_of(api.send("post", path)) == (404, "not_found")


def test_a_crash_has_that_shape_too_and_tells_nothing(api, monkeypatch):
    monkeypatch.setattr(datasets.actions, "create_dataset", lambda *given: given["private"])
    api.client.raise_request_exception = False
    response = api.send("post", "datasets", {"name": "Letters"})
    assert error_of(response) == (500, "server_error")
    assert "tuple" not in response.text


def test_oversized_and_bottomless_requests_are_refused(api, settings, monkeypatch):
    raw = api.client.post
    assert error_of(raw("/api/v1/datasets", "[" * 100_000, "application/json"))[0] == 400
    monkeypatch.setattr(wire, "MAX_JSON_BYTES", 100)
    assert "limit" in api.refusal("datasets", name="a" * 100)
    settings.DATA_UPLOAD_MAX_NUMBER_FILES = 1
    files = [upload("a.txt", b"a"), upload("b.txt", b"b")]
    assert error_of(api.send("post", "label-imports", {"files": files}, upload=True))[0] == 400


def test_faults_are_named_by_field_and_a_misspelt_name_is_one(api):
    wrong = {"datasets": ["first"], "format": "docx"}
    assert set(api.send("post", "exports", wrong).json()["fields"]) == {"datasets.0", "format"}
    assert "privcy: There is no such field" in api.refusal("datasets", name="A", privcy="public")
    assert "datset" in api.send("get", "crops", {"datset": 1}).json()["fields"]
    assert "unlabelled" in api.send("get", "crops", {"unlabelled": "maybe"}).json()["fields"]


def test_a_field_in_the_wrong_place_is_never_ignored(api, owner):
    misplaced = api.send("post", "datasets?privacy=public", {"name": "Letters"})
    assert (list(misplaced.json()["fields"]), api.list("datasets")) == (["privacy"], [])
    path = f"documents/{make_page(make_dataset(owner)).document_id}"
    assert error_of(api.send("delete", f"{path}?preview=true")) == (400, "invalid")
    assert error_of(api.send("get", path, {"format": "pdf"})) == (400, "invalid")


def test_junk_in_any_field_is_never_a_server_error(api, world, settings):
    settings.API_RATE = 10**6
    sound = {
        "name": "Fresh",
        "dataset": world.dataset.pk,
        "datasets": [world.dataset.pk],
        "pool": world.pool.pk,
        "challenger": world.model.pk,
        "every_labels": 1,
        "email": "fresh@example.com",
        "format": "jsonl",
        "kind": "transcribe",
        "stage": "canary",
        "is_gold": True,
        "position": 0,
        "job": world.crowd_job.pk,
        **TERMS,
        "reward": 1,
        "budget": 10,
        "text": "Fresh",
    }
    for method, path, operation in operations(world):
        fields = operation.takes().fields
        given = {name: sound[name] for name in fields if name in sound and fields[name].required}
        # Every list pages by the same code, so one of them is enough.
        names = [name for name in fields if path == "jobs" or name not in ("cursor", "limit")]
        for name in () if operation.is_upload else names:
            for junk in JUNK:
                value = str(junk) if method == "get" else junk
                with transaction.atomic():
                    response = api.send(method, path, given | {name: value})
                    transaction.set_rollback(True)
                assert response.status_code < 500, (path, name, junk)


@pytest.mark.parametrize("span", [1, 10_000])
def test_paging_neither_skips_nor_repeats_when_rows_come_and_go(api, owner, monkeypatch, span):
    monkeypatch.setattr(paging, "FIRST_SPAN", span)
    dataset = make_dataset(owner)
    make_page(dataset, list("abcde"))
    make_page(make_dataset(owner), ["elsewhere"])
    first = api.get("crops", dataset=dataset.pk, limit=2)
    Crop.objects.filter(reading="a").delete()
    make_page(dataset, ["f"])
    second = api.client.get(first["next"]).json()
    third = api.client.get(second["next"]).json()
    seen = [crop["reading"] for page in (first, second, third) for crop in page["results"]]
    assert (seen, third["next"]) == (list("abcdef"), None)


def test_a_list_that_begins_far_into_a_table_is_whole_and_in_order(api, owner, monkeypatch):
    monkeypatch.setattr(paging, "FIRST_SPAN", 1)
    dataset = make_dataset(owner)
    make_page(make_dataset(owner), ["elsewhere"] * 10)
    first, second = (make_page(dataset, list(texts)) for texts in ("abc", "def"))
    # The first document now has both the lowest ids and the highest.
    second.crops.filter(reading="f").update(document=first.document)

    pages = [api.get("crops", dataset=dataset.pk, limit=3)]
    pages.append(api.client.get(pages[0]["next"]).json())

    readings = ["".join(crop["reading"] for crop in page["results"]) for page in pages]
    assert (readings, pages[1]["next"]) == (["abc", "def"], None)


def test_a_longer_page_takes_no_more_queries(api, owner, django_assert_max_num_queries):
    make_page(make_dataset(owner), ["word"] * 50)
    with django_assert_max_num_queries(8):
        assert len(api.list("crops")) == 50


def test_a_token_is_throttled_until_the_next_minute(api, owner, settings, monkeypatch):
    settings.API_RATE = 2
    now = timezone.now().replace(second=45)
    monkeypatch.setattr(timezone, "now", lambda: now)
    *allowed, third = (api.send("get", "me") for _ in range(3))
    assert [response.status_code for response in allowed] == [200, 200]
    assert (error_of(third), third["Retry-After"]) == ((429, "throttled"), "15")
    assert Api(owner).get("me")
    now += timedelta(seconds=15)
    assert api.get("me")


@pytest.mark.django_db(transaction=True)
def test_the_throttle_holds_across_connections():
    token, now, allowed = Api(make_user(Role.MANAGER)).token, timezone.now(), []

    def ask():
        allowed.extend([count_request(token, now, 15) for _ in range(10)])
        connection.close()

    threads = [threading.Thread(target=ask) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (len(allowed), sum(allowed)) == (40, 15)


def without_nullable(schema):
    """OpenAPI 3.0's `nullable`, as JSON Schema says it."""
    if isinstance(schema, list):
        return [without_nullable(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    plain = {key: without_nullable(value) for key, value in schema.items()}
    return {"anyOf": [plain, {"type": "null"}]} if schema.get("nullable") else plain


def test_the_schema_is_valid_and_describes_every_answer(world):
    world.owner.roles = Role.values
    world.owner.save()
    api = Api(world.owner)
    openapi.cache_clear()
    GENERATOR_STATS.reset()
    schema = api.get("schema")
    assert not GENERATOR_STATS
    validate_schema(schema)
    schema = without_nullable(schema)
    start_programme(world.owner, world.pool)
    for method, path, _ in operations(world):
        if path == "schema":
            continue
        responses = schema["paths"]["/api/v1/" + re.sub(r"\d+", "{id}", path)][method]["responses"]
        if method == "get" and (json := responses["200"]["content"].get("application/json")):
            described = json["schema"] | {"components": schema["components"]}
            Draft4Validator(described).validate(api.get(path))
