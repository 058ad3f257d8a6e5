import re

import msgspec
from django.core.files.uploadedfile import SimpleUploadedFile

from dropturk.accounts.models import Role
from dropturk.jobs.kinds.stock import stock_template
from ocr_bridge.fields.schema import Value
from ocr_bridge.page import Word, quad_of
from tests.access.world import make_scan
from tests.factories import make_pool, make_user


def test_a_scan_is_watched_until_it_fails_and_then_says_why(db, client, background):
    client.force_login(make_user(Role.SCAN_USER))
    with background():
        address = client.post("/scans/", {"uploads": SimpleUploadedFile("a.png", b"")}).url
        assert "hx-get" in client.get(address).text
    page = client.get(address).text
    assert "The file is empty" in page
    assert "hx-get" not in page


def test_donations_ask_for_a_pool_first(client, manager):
    client.force_login(manager)
    assert "Make a pool" in client.get("/donations/").text
    make_pool()
    assert "Open donations" in client.get("/donations/").text


def test_a_form_sent_twice_uploads_once_and_deletes_without_an_error(db, client):
    client.force_login(owner := make_user(Role.SCAN_USER))

    def twice(page, address, values=dict):
        token = re.search(r'"csrfmiddlewaretoken" value="(\w+)"', client.get(page).text)[1]
        sent = (client.post(address, {"csrfmiddlewaretoken": token, **values()}) for _ in range(2))
        first, second = (response["Location"] for response in sent)
        assert first == second
        return first

    def files():
        return {"uploads": [SimpleUploadedFile(name, b"?") for name in ("a.png", "b.png")]}

    batch = twice("/scans/", "/scans/", files)
    assert (owner.scan_batches.count(), owner.scans.count()) == (1, 2)
    assert twice(batch, f"{batch}delete/") == "/scans/"
    assert not owner.scans.exists()


def test_finding_fields_again_begins_at_the_template_that_the_scans_have(db, client):
    client.force_login(owner := make_user(Role.SCAN_USER))
    template = stock_template("fields")
    make_scan(owner)
    assert " selected>" not in client.get("/scans/").text
    owner.scans.update(field_template=template)
    assert f'<option value="{template.pk}" selected>' in client.get("/scans/").text


def test_a_word_of_the_next_row_is_not_marked_as_part_of_a_tilted_value(db, client):
    client.force_login(owner := make_user(Role.SCAN_USER))
    scan, vendor = make_scan(owner), Value("vendor", "Corner", (0, 0, 100, 40))
    words = [Word("Corner", quad_of(0, 0, 100, 40)), Word("Street", quad_of(60, 28, 100, 48))]
    scan.pages.update(words=msgspec.to_builtins(words))
    found = msgspec.to_builtins([vendor])
    owner.scans.update(field_template=stock_template("fields"), field_values=found)
    marks = client.get(f"/scans/{scan.pk}/").context["marks"]
    assert [mark.text for mark in marks if mark.tone == "field-found"] == ["Corner"]
