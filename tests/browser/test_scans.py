import zipfile

import msgspec
from playwright.sync_api import expect

from dropturk.accounts.models import Role
from dropturk.accounts.privacy import NOT_SIGNED
from ocr_bridge.page import Word, quad_of
from tests.access.world import make_scan
from tests.browser import journey
from tests.browser.journey import follow, press
from tests.factories import make_pool, make_user, sign_nda
from tests.samples import scan, zip_of


def test_a_scan_is_corrected_found_donated_and_withdrawn(server, open_page, check_page):
    pool = make_pool()
    newcomer = make_user(Role.MANAGER)
    manager = open_page(server, newcomer)
    manager.goto("/donations/")
    manager.get_by_label("Pool").select_option(label=pool.name)
    press(manager, "Open donations")
    expect(manager.get_by_text(NOT_SIGNED)).to_be_visible()
    sign_nda(newcomer)
    press(manager, "Open donations")
    expect(manager.get_by_role("heading", name="Donations are open")).to_be_visible()
    check_page(manager, "donations")

    page = open_page(server, make_user(Role.SCAN_USER))
    page.goto("/")
    journey.make_searchable(page, "<b>bakery.png", scan("Corner Bakery\nTotal 12.50"))
    page.locator(".page-view [data-text=Bakery]").click()
    page.keyboard.type("Pâtisserie")
    page.keyboard.press("Enter")
    expect(page.locator(".page-view [data-text=Pâtisserie]")).to_be_attached()
    with page.expect_download() as download:
        follow(page, "Searchable PDF")
    assert "Pâtisserie" in journey.hidden_words(download.value.path())

    follow(page, "Search")
    page.get_by_label("Words").fill("patis")
    page.keyboard.press("Enter")
    expect(page.locator("mark")).to_have_text("Pâtisserie")
    check_page(page, "search")
    follow(page, "<b>bakery.png")
    expect(page.locator(".page-view .hit")).to_have_attribute("data-text", "Pâtisserie")

    page.get_by_label("I may share this document").check()
    press(page, "Donate this scan")
    questions = []
    page.once("dialog", lambda asked: (questions.append(asked.message), asked.dismiss()))
    page.get_by_role("button", name="Withdraw the donation").click()
    assert "erases the donated 1 page" in questions[0]
    follow(page, "Scans")
    expect(page.get_by_role("row").filter(has_text="bakery")).to_contain_text("Donated")
    follow(page, "<b>bakery.png")
    page.once("dialog", lambda asked: asked.accept())
    press(page, "Withdraw the donation")
    expect(page.get_by_text("Only you can see this scan")).to_be_visible()
    follow(page, "Scans")
    check_page(page, "scans")


def test_enter_leads_from_one_doubtful_word_to_the_next(server, open_page):
    owner = make_user(Role.SCAN_USER)
    unsure = make_scan(owner)
    words = [Word(text, quad_of(0, 0, 9, 9), 0.3) for text in ("Tota1", "D0e")]
    unsure.pages.update(words=msgspec.to_builtins(words))
    page = open_page(server, owner)
    page.goto(f"/scans/{unsure.pk}/")
    press(page, "Tota1")
    page.keyboard.type("Total")
    page.keyboard.press("Enter")
    expect(page.get_by_label("It says")).to_have_value("D0e")
    expect(page.get_by_label("It says")).to_be_focused()
    assert unsure.pages.get().corrections == {"0": "Total"}


def test_a_word_is_removed_and_restored_with_the_keyboard_alone(server, open_page, check_page):
    owner = make_user(Role.SCAN_USER)
    page = open_page(server, owner)
    page.goto("/")
    journey.make_searchable(page, "bakery.png", scan("Corner Bakery\nTotal 12.50"))
    focused = page.locator(".page-view g:focus")
    page.get_by_role("link", name="Searchable PDF").focus()
    for key in "Tab", "ArrowRight", "ArrowDown":
        page.keyboard.press(key)
    expect(focused).to_have_attribute("data-text", "12.50")
    for key in "Enter", "Escape", "ArrowLeft", "Enter", "Delete", "Enter":
        page.keyboard.press(key)
    expect(page.get_by_text("1 removed word")).to_be_visible()
    expect(focused).to_have_attribute("data-text", "Total")
    page.keyboard.press("Enter")
    check_page(page, "removed-word")
    for key in "Tab", "Tab", "Enter":
        page.keyboard.press(key)
    expect(page.get_by_text("1 removed word")).to_be_hidden()
    assert owner.scans.get().pages.get().corrections == {}


def test_a_zip_is_watched_downloaded_in_part_and_deleted(server, open_page, check_page):
    page = open_page(server, make_user(Role.SCAN_USER))
    page.goto("/scans/")
    members = {"may/a.png": scan("Corner"), "b.png": scan("Bakery"), "c.png": b"?", "d.docx": b"?"}
    page.get_by_label("Scans or photos").set_input_files(
        journey.as_uploads({"bills.zip": zip_of(members)})
    )
    press(page, "Make searchable")
    expect(page.get_by_text("2 of 3 read, 1 failed.")).to_be_visible()
    expect(page.get_by_text("Skipped d.docx")).to_be_visible()
    check_page(page, "batch")
    follow(page, "Scans")
    check_page(page, "scans-with-batch")
    page.get_by_label("Download may/a.png").check()
    page.get_by_label("Format").select_option(label="Text")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download a zip").click()
    assert zipfile.ZipFile(download.value.path()).namelist() == ["may/a.txt"]

    page.get_by_role("link", name="bills.zip").first.click()
    questions = []
    page.once("dialog", lambda asked: (questions.append(asked.message), asked.accept()))
    press(page, "Delete the batch")
    expect(page.get_by_text("No scans yet")).to_be_visible()
    assert "its 3 scans" in questions[0]
