import csv
import io
import json

import msgspec
import pytest
from django.core.exceptions import PermissionDenied

from dropturk.accounts.models import Role
from dropturk.datasets.models import Origin, Page, Split
from dropturk.fields import examples
from dropturk.fields.actions import use_for_scans
from dropturk.jobs.dispatch import lease
from dropturk.jobs.kinds.stock import stock_template
from dropturk.jobs.models import FieldDecision
from dropturk.scans import donating, field_values
from dropturk.scans.actions import add_scan, correct_word
from dropturk.workflows.retention import withdraw_donation
from ocr_bridge.fields.schema import Value
from tests.factories import make_pool, make_user, picture, sign_nda
from tests.fields.helpers import label_of, start
from tests.samples import upload

TEXT = "Garden Bakery Ltd\nDate 03/04/2026\nBread 4.50\nCake 8.00\nTotal 12.50"
ITEMS = {
    "item": [Value("item", "Bread"), Value("item", "=Cake")],
    "price": [Value("price", "4.50"), Value("price", "-8.00")],
}


@pytest.fixture
def bakery(owner, manager, background):
    use_for_scans(manager, stock_template("fields"))
    with background():
        scan = add_scan(owner, upload("bakery.png", picture(TEXT, (640, 320))))
    scan.refresh_from_db()
    return scan


def test_many_scans_download_with_a_row_for_each_line_item(owner, bakery, receipt, client):
    field_values.correct(owner, bakery, ITEMS)
    client.force_login(owner)
    text = client.get("/scans/fields.csv", {"scan": bakery.pk}).getvalue().decode("utf-8-sig")
    shown = ("line", "item", "price", "total", "date", "doubtful")
    assert [tuple(map(row.get, shown)) for row in csv.DictReader(io.StringIO(text))] == [
        ("1", "Bread", "4.50", "12.50", "2026-04-03", "date"),
        ("2", "'=Cake", "-8.00", "12.50", "2026-04-03", "date"),
    ]
    both = json.loads(client.get("/scans/fields.json").getvalue())
    assert [each["scan"] for each in both] == [bakery.pk, receipt.pk]
    assert both[0]["record"]["line_item"][1] == {
        "item": "=Cake",
        "quantity": None,
        "price": "-8.00",
    }
    assert "1 to check" in client.get("/scans/").text


def test_a_correction_outlasts_a_new_reading_and_can_be_taken_back(owner, bakery, background):
    field_values.correct(owner, bakery, {"total": [Value("total", "13,00")], "vendor": []})
    with background():
        correct_word(owner, bakery.pages.get(), 0, "Orchard")
        field_values.find_again(owner, [bakery], None)
    bakery.refresh_from_db()
    usual = field_values.usual_fields(bakery)
    assert (bakery.field_template, usual["total"]["value"], usual["vendor"]) == (
        None,
        "13.00",
        None,
    )
    field_values.correct(owner, bakery, {"vendor": None})
    assert field_values.record_for(bakery).plain()["vendor"] == "Orchard Bakery Ltd"
    with pytest.raises(PermissionDenied):
        field_values.correct(make_user(Role.SCAN_USER), bakery, {"total": []})


def test_a_donors_corrections_fill_in_the_page_and_once_checked_are_a_label(
    owner, manager, annotator, bakery, background, true_suggestions
):
    sign_nda(manager)
    dataset = donating.start_programme(manager, make_pool(annotator)).dataset
    template = bakery.field_template
    field_values.correct(owner, bakery, ITEMS)
    with background():
        donating.donate(owner, bakery)
    Page.objects.update(split=Split.TRAIN)
    page = Page.objects.get()
    assert label_of(template, page) is None
    job, (worker,) = start(manager, dataset, template, 1)
    sign_nda(worker)
    (item,) = lease(worker, job, 1).items
    assert {"Bread", "12.50"} <= {value["text"] for value in item["values"]}
    assert len(item["words"]) == len(TEXT.split())

    values = field_values.values_of(bakery)
    checked = {name: [v for v in values if v.field == name] for name in template.field_schema.names}
    field_values.correct(owner, bakery, checked)
    assert label_of(template, page).origin == Origin.SUGGESTED
    assert list(examples.labelled(manager, template, [dataset])) == [page]

    unread = msgspec.structs.replace(values[0], text="Bak\ufffdry")
    field_values.correct(owner, bakery, {unread.field: [unread]})
    assert label_of(template, page) is None
    assert unread.field not in {value["field"] for value in FieldDecision.objects.get().values}
    withdraw_donation(owner, bakery)
    assert not FieldDecision.objects.exists()
