"""The steps of the loop, done as people do them: by the names on links, buttons and fields."""

import re

import pypdfium2
import pytest
from playwright.sync_api import expect

PASSWORD = "a password for tests"
TRAINING_PATIENCE_MS = 900_000


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, *names):
    for name in names:
        page.get_by_role("link", name=name, exact=True).first.click()


def join(page, link, name, email=None):
    page.goto(link)
    page.get_by_label("Your name").fill(name)
    if email:
        page.get_by_label("E-mail address").fill(email)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Create account")
    expect(page.get_by_role("navigation", name="Main")).to_contain_text(name)
    return page


def invite(page, email, role=None, pool=None):
    follow(page, "People", "Invite someone")
    page.get_by_label("E-mail address").fill(email)
    if role:
        page.locator("[name=roles][value=annotator]").uncheck()
        page.locator(f"[name=roles][value={role}]").check()
    if pool:
        page.get_by_label(pool).check()
    press(page, "Make the invitation")
    return page.get_by_label("Invitation link").input_value()


def create_pool(page, name):
    follow(page, "Pools", "New pool")
    page.get_by_label("Name").fill(name)
    page.get_by_label("Require two-factor sign-in").select_option("never")
    press(page, "Create the pool")


def publish_nda(page):
    follow(page, "NDA", "Publish the NDA")
    press(page, "Publish")


def sign_nda(page, name):
    follow(page, "NDA")
    page.get_by_label("Your full name").fill(name)
    page.get_by_label("I have read").check()
    press(page, "Sign")


def as_uploads(files):
    return [
        {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        for name, content in files.items()
    ]


def create_dataset(page, name, files):
    """A data set of the default class, once every file has its result."""
    follow(page, "Data sets", "New data set")
    page.get_by_label("Name").fill(name)
    press(page, "Create the data set")
    page.get_by_label("Files", exact=True).set_input_files(as_uploads(files))
    press(page, "Upload")
    expect(page.get_by_role("table")).to_be_visible()
    expect(page.get_by_text("Cutting words")).to_be_hidden(timeout=TRAINING_PATIENCE_MS)


def give_dataset(page, name, to):
    follow(page, "Data sets", name, "Settings")
    page.get_by_label(to).check()
    press(page, "Give the data set")


def open_workbench(page, job):
    follow(page, "Work")
    page.get_by_role("link", name=f"Start {job}").press("Enter")


def type_every_word(page, keys_for):
    """Work until the job is finished. `keys_for(image)` gives text, or a flag's shortcut."""
    while True:
        bench = page.locator("#bench[data-state=working], #bench[data-state=finished]")
        if bench.get_attribute("data-state") == "finished":
            return
        keys = keys_for(page.locator("#stage img").get_attribute("src"))
        if keys.startswith("Control+"):
            page.keyboard.press(keys)
        else:
            page.keyboard.type(keys)
            page.keyboard.press("Enter")


def export_labels(page, dataset):
    follow(page, "Data sets", dataset, "Export")
    press(page, "Start the export")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    return download.value.path()


def trains_for(steps):
    """Marks a test whose `empty_server` trains for so many steps, whatever minutes it is given.

    The model is then as good on a slow machine as on a fast one.
    """
    environment = {"OCR_BRIDGE_STEPS": str(steps)}
    return pytest.mark.parametrize("empty_server", [environment], ids=[steps], indirect=True)


def retrain(page):
    """Leaves the page at the new model's scores beside the current one's."""
    follow(page, "Training", "New run")
    press(page, "Start training")
    scored = page.get_by_role("link", name="Full comparison")
    expect(scored.or_(page.locator(".notice.error:visible"))).to_be_visible(
        timeout=TRAINING_PATIENCE_MS
    )
    assert scored.is_visible(), page.locator("main").inner_text()


def make_live(page):
    page.once("dialog", lambda question: question.accept())
    page.get_by_role("button", name=re.compile("Make it live")).click()
    expect(page.get_by_role("button", name="Go back to Bundled")).to_be_visible()


def make_searchable(page, name, content):
    follow(page, "Scans")
    page.get_by_label("Scans or photos").set_input_files(as_uploads({name: content}))
    press(page, "Make searchable")
    with page.expect_download() as download:
        follow(page, "Searchable PDF")
    return download.value.path()


def hidden_words(pdf):
    return pypdfium2.PdfDocument(pdf)[0].get_textpage().get_text_range().split()
