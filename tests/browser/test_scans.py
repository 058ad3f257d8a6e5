import msgspec
from playwright.sync_api import expect

from dropturk.accounts.models import Role
from ocr_bridge.page import Word, quad_of
from tests.access.world import make_scan
from tests.browser import journey
from tests.browser.journey import follow, press
from tests.factories import make_pool, make_user
from tests.samples import scan


def test_a_scan_is_corrected_found_donated_and_withdrawn(server, open_page, check_page):
    pool = make_pool()
    manager = open_page(server, make_user(Role.MANAGER))
    manager.goto("/donations/")
    manager.get_by_label("Pool").select_option(label=pool.name)
    press(manager, "Open donations")
    check_page(manager, "donations")

    page = open_page(server, make_user(Role.SCAN_USER))
    page.goto("/")
    journey.make_searchable(page, "<b>bakery.png", scan("Garden Bakery\nTotal 12.50"))
    page.locator(".page-view [data-text=Bakery]").click()
    page.keyboard.type("Pâtisserie")
    page.keyboard.press("Enter")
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
