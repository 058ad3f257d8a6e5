import msgspec
from django.core.files.uploadedfile import SimpleUploadedFile

from dropturk.jobs import field_labels
from ocr_bridge.fields.alignment import text_under
from tests.access.world import make_scan
from tests.factories import make_dataset
from tests.fields.helpers import add_form


def test_fields_are_defined_imported_reviewed_and_listed(api, owner):
    schema = {"fields": [{"name": "site"}, {"name": "result", "type": "number", "repeated": True}]}
    template = api.post("templates", name="Water", kind="fields", schema=schema)
    twice = {"fields": [{"name": "site"}, {"name": "Site"}]}
    refused = api.send("post", f"templates/{template['id']}/revise", {"schema": twice})
    assert "used twice" in refused.json()["error"]

    dataset, path = make_dataset(owner), f"field-templates/{template['id']}"
    page, values = add_form(dataset, 1)
    values = [value for value in values if value.field in ("site", "result")]
    file = SimpleUploadedFile("labels.json", msgspec.json.encode({"001.png": values}))
    sent = api.send("post", f"{path}/upload", {"dataset": dataset.pk, "file": file}, upload=True)
    assert sent.json()["labelled"] == 1
    api.post(f"{path}/decide", page=page.pk, values=[{"field": "site", "text": "Old Well"}])
    (label,) = api.list(f"{path}/labels", dataset=dataset.pk)
    assert label["values"] == [{"field": "site", "text": "Old Well", "box": None}]
    api.post(f"{path}/take-back", page=page.pk, decision=label["decision"])
    assert api.list(f"{path}/labels")[0]["values"] == field_labels.stored(values)

    [site] = [value for value in values if value.field == "site"]
    api.post(f"{path}/decide", page=page.pk, values=[{"field": "site", "text": site.text}])
    [placed] = api.list(f"{path}/labels")[0]["values"]
    assert text_under(placed["box"], field_labels.read_page(page)) == site.text


def test_a_scans_field_is_corrected(api, owner):
    scan = make_scan(owner)
    scan.fields = dict.fromkeys(["vendor", "date", "total", "number"])
    scan.save()
    found = api.post(f"scans/{scan.pk}/correct-field", field="total", values=[{"text": "1.200,50"}])
    assert (found["record"]["total"], found["doubtful"]) == ("1200.50", [])
    assert api.get(f"scans/{scan.pk}")["fields"]["total"]["value"] == "1200.50"
    found = api.post(f"scans/{scan.pk}/correct-field", field="total", values=None)
    assert found["values"] == []
    astray = [{"text": "5", "box": [90_000, 90_000, 5, 5]}]
    refusal = api.refusal(f"scans/{scan.pk}/correct-field", field="total", values=astray)
    assert refusal == "The box of a value of “total” is not on the page."
