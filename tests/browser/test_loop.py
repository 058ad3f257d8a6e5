"""A team's whole loop, from an empty home to a PDF read by a retrained model."""

import json
import zipfile

from playwright.sync_api import expect

from dropturk.datasets.crops import data_url
from dropturk.datasets.models import Crop, Flag, Label
from dropturk.registry.serving import live_model
from tests.browser import journey
from tests.browser.journey import follow, join, press
from tests.samples import pdf, scan, zip_of

FILES = {
    "invoice.png": scan("Invoice number 4471\nTotal due 86.20"),
    "letters.pdf": pdf("Dear customer\nyour parcel", "Kind regards\nfrom Accounts"),
    "more.zip": zip_of({"memo.png": scan("Meeting moved\nSmudge")}),
    "torn.jpg": b"\xff\xd8\xff half a photo",
}
WORDS = 17


def keys_for_crops():
    """Everyone agrees with the model, except that nobody can read one word."""
    keys = {data_url(crop.image.data): crop.reading for crop in Crop.objects.all()}
    return lambda image: keys[image].replace("Smudge", "Control+3")


def check_import(page):
    expect(page.get_by_role("row", name="torn.jpg")).to_contain_text("Failed")
    expect(page.get_by_role("row", name="memo.png")).to_contain_text("Done")
    assert Crop.objects.count() == WORDS


def export_and_retrain(page, check_page):
    with zipfile.ZipFile(journey.export_labels(page, "Post")) as export:
        tables = [name for name in export.namelist() if name.endswith(".jsonl")]
        rows = [json.loads(line) for name in tables for line in export.open(name)]
        images = [name for name in export.namelist() if name.endswith((".png", ".jpg"))]
    assert "86.20" in {row["text"] for row in rows}
    assert len(images) == len(rows) == WORDS - 1

    journey.retrain(page)
    expect(page.locator("#scores")).to_contain_text("Bundled")
    check_page(page, "run")
    journey.make_live(page)


def read_a_scan(page, check_page):
    result = journey.make_searchable(page, "note.png", scan("Payment received\nTotal 12.50"))
    assert journey.hidden_words(result) == ["Payment", "received", "Total", "12.50"]
    assert live_model().archive
    expect(page.get_by_text(f"Read by {live_model()}")).to_be_visible()
    check_page(page, "scan")


@journey.trains_for(steps=10)
def test_a_team(empty_server, open_page, check_page):
    def newcomer(link, name, email=None):
        return join(open_page(empty_server), link, name, email)

    admin = newcomer(empty_server.first_admin_link, "The admin", "admin@example.com")
    journey.publish_nda(admin)
    manager, engineer, scan_user = (
        newcomer(journey.invite(admin, f"{role}@example.com", role), f"The {role}")
        for role in ("manager", "engineer", "scan_user")
    )
    journey.create_pool(manager, "Contractors")
    annotators = [
        newcomer(journey.invite(manager, f"a{n}@example.com", pool="Contractors"), f"Typist {n}")
        for n in (1, 2)
    ]

    journey.create_dataset(manager, "Post", FILES)
    check_import(manager)
    check_page(manager, "dataset")
    follow(manager, "Start a job")
    manager.get_by_label("Contractors").check()
    manager.get_by_label("A fixed number").check()
    manager.get_by_label("Answers for each word").fill("2")
    manager.get_by_text("More options").click()
    manager.get_by_label("Pause workers").uncheck()  # A script types impossibly fast.
    press(manager, "Start the job")

    for annotator in annotators:
        follow(annotator, "Work")
        expect(annotator.get_by_text("signature on the current NDA")).to_be_visible()
        expect(annotator.get_by_role("link", name="Start Post")).to_have_count(0)
        journey.sign_nda(annotator, "A typist")
        journey.open_workbench(annotator, "Post")
        journey.type_every_word(annotator, keys_for_crops())

    manager.reload()
    expect(manager.get_by_text(f"{WORDS} of {WORDS} words done")).to_be_visible()
    expect(manager.get_by_role("row", name="Typist 1")).to_contain_text("100")
    assert Label.objects.exclude(flag="").get().flag == Flag.UNREADABLE

    journey.give_dataset(manager, "Post", to="The engineer")
    journey.sign_nda(engineer, "The engineer")
    export_and_retrain(engineer, check_page)
    read_a_scan(scan_user, check_page)
    assert "Traceback" not in empty_server.output
