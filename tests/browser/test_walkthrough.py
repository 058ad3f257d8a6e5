"""`docs/walkthrough.md`, followed from an empty home. REDRAW_PICTURES=1 renews its pictures."""

import re
import zipfile
from collections import Counter

from playwright.sync_api import expect

from dropturk.datasets.crops import data_url
from dropturk.datasets.models import Crop, Label
from dropturk.demo.gazette import NEW_PAGES, gazette_page
from tests.browser import journey
from tests.browser.reader import Reader
from tests.browser.server import ROOT

GUIDE = ROOT / "docs" / "walkthrough.md"
WORDS_TO_TYPE = 5
LEAST_ACCURACY = 0.95
# In place of the guide's minute. Half as many only just reach that accuracy.
STEPS = 200


@journey.trains_for(steps=STEPS)
def test_from_scans_to_a_better_model_and_pdfs(empty_server, open_page, check_page, tmp_path):
    page = open_page(empty_server, viewport={"width": 1280, "height": 680})
    me = Reader(GUIDE, page, empty_server.env, tmp_path)

    assert "failed for" in me.run_next_commands()
    assert me.next_commands() == "dropturk serve"  # The fixture has started it, on a free port.
    create_account(me, empty_server.first_admin_link)
    import_scans(me)
    check_page(page, "document")
    start_job(me)
    label_words(me)
    retrain(me)
    make_pdfs(me)

    assert me.unfollowed == []
    assert "Traceback" not in empty_server.output


def create_account(me, link):
    me.page.goto(link)
    me.field("Your name").fill("Me")
    me.field("E-mail address").fill("me@example.com")
    me.field("Password").fill(journey.PASSWORD)
    me.press("Create account")
    expect(me.page.get_by_role("navigation", name="Main")).to_be_visible()


def import_scans(me):
    assert me.run_next_commands().count("\timported\t") == 8
    me.follow("Data sets", "Gazette", "page-1.jpg")
    expect(me.page.get_by_role("table")).to_be_visible()
    me.photograph("walkthrough/document.webp", height=560)


def start_job(me):
    me.follow("Templates")
    me.page.get_by_role("link", name=f"{me.named('Copy')} Word transcription").click()
    me.field("Name").fill(me.value_for("Name"))
    me.field("Palette of characters").fill("ſ")
    me.press("Save")
    me.follow("Data sets", "Gazette", "Start a job")
    me.field("Template").select_option(label=me.value_for("Template"))
    expect(me.field("Only me")).to_be_checked()
    me.press("Start the job")


def label_words(me):
    page, typed = me.page, []
    crops = {data_url(crop.image.data): crop for crop in Crop.objects.select_related("image")}
    me.follow("Work")
    page.get_by_role("link", name=f"{me.named('Start')} Gazette").click()
    while len(typed) < WORDS_TO_TYPE or "ſ" not in typed[-1]:
        image = page.locator("#bench[data-state=working] #stage img").get_attribute("src")
        typed.append(printed_word(crops[image]))
        page.keyboard.press("Escape")
        for letter in typed[-1]:
            page.keyboard.press("Alt+1" if letter == "ſ" else letter)
        me.photograph("walkthrough/workbench.webp", height=600)
        page.keyboard.press("Enter")
    expect(page.get_by_text("All saved")).to_be_visible()
    assert Counter(Label.objects.values_list("text", flat=True)) == Counter(typed)
    journey.follow(page, "Leave")

    me.run_next_commands()
    assert not Crop.objects.current().filter(label=None).exists()


def printed_word(crop):
    """What a person would see in the crop: the generated word whose middle is nearest to its."""
    number = int(re.search(r"\d+", crop.document.name)[0])

    def middle(quad):
        return sum(complex(x, y) for x, y in quad) / 4

    words = gazette_page(number).words
    return min(words, key=lambda word: abs(middle(word.quad) - middle(crop.quad))).text


def retrain(me):
    verdict = me.page.get_by_text(re.compile("The gate (passes|refuses) this model\\."))
    me.follow("Training", "New run")
    me.field("Minutes").fill(me.value_for("Minutes"))
    me.press("Start training")
    expect(verdict).to_be_visible(timeout=journey.TRAINING_PATIENCE_MS)
    assert "passes" in verdict.inner_text(), me.page.locator("#rollout").inner_text()
    assert word_accuracy(me.page) >= LEAST_ACCURACY
    expect(me.page.locator("#rollout")).to_contain_text("Better beyond noise")
    me.photograph("walkthrough/run.webp", height=680)
    me.press("Make it live")
    expect(me.page.get_by_role("button", name="Go back to Bundled")).to_be_visible()


def word_accuracy(page):
    """The new model's, on the held-out pages."""
    scores = page.get_by_role("row", name="Word accuracy").inner_text()
    return float(re.search(r"([\d.]+)%", scores)[1]) / 100


def make_pdfs(me):
    page, scans = me.page, sorted((me.folder / "gazette" / "new").iterdir())
    me.follow("Scans")
    me.field("Scans or photos").set_input_files(scans)
    me.press("Make searchable")
    expect(page.get_by_text("Done", exact=True)).to_have_count(len(scans))
    with page.expect_download() as download:
        me.press("Download a zip")
    with zipfile.ZipFile(download.value.path()) as pdfs:
        for number in NEW_PAGES:
            hidden = Counter(journey.hidden_words(pdfs.read(f"page-{number}.pdf")))
            printed = Counter(word.text for word in gazette_page(number).words)
            # The bundled model reads about 60% of them.
            assert (hidden & printed).total() >= 0.9 * printed.total()

    me.follow("Search")
    page.get_by_role("searchbox").fill(re.search(r"look for `(\w+)`", me.text)[1])
    page.keyboard.press("Enter")
    expect(page.locator("mark").first).to_contain_text("ſ")
    me.photograph("walkthrough/search.webp", height=440)
