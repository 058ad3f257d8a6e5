from playwright.sync_api import expect

from dropturk.accounts.models import Role
from tests.factories import make_user

CHART = """spec => {
    const chart = document.createElement("data-chart");
    chart.dataset.spec = JSON.stringify(spec);
    document.querySelector("main").append(chart);
}"""
POINTS = {
    "line": [["2026-01-01T10:00Z", 0.5], ["2026-01-09T10:00Z", 0.75]],
    "bar": [["Blank", 3], ["Unreadable", 5]],
    "scatter": [[2.5, 0.9, "Annotator"]],
}


def test_on_a_phone_the_menu_opens_from_a_button(server, open_page, check_page):
    page = open_page(server, make_user(Role.ADMIN), viewport={"width": 390, "height": 800})
    page.goto("/")
    expect(page.get_by_role("navigation", name="Main")).to_be_hidden()
    page.get_by_role("button", name="Menu").click()
    page.get_by_role("link", name="Audit log").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Audit log")
    check_page(page, "audit")


def test_on_a_phone_a_wide_table_shows_every_column_without_panning(server, open_page):
    page = open_page(server, make_user(Role.ADMIN), viewport={"width": 390, "height": 800})
    page.goto("/people/")
    table = page.get_by_role("group", name="People")
    expect(table.locator("td").last).to_have_attribute("data-name", "Last sign-in")
    assert table.evaluate("(frame) => frame.scrollWidth <= frame.clientWidth")


def test_a_chart_of_each_type_draws_itself_when_it_arrives(server, open_page):
    page = open_page(server, make_user(Role.ADMIN))
    page.goto("/account/")
    for kind, points in POINTS.items():
        axis = {"format": "time"} if kind == "line" else {}
        page.evaluate(CHART, {"type": kind, "x": axis, "series": [{"points": points}]})
    expect(page.locator("data-chart canvas")).to_have_count(3)
    drawn = "(all) => all.map((canvas) => Chart.getChart(canvas).getDatasetMeta(0).data.length)"
    assert page.locator("data-chart canvas").evaluate_all(drawn) == [2, 2, 1]


def test_a_menu_taller_than_the_screen_shows_the_open_page_and_sign_out(server, open_page):
    page = open_page(server, make_user(*Role), viewport={"width": 1280, "height": 600})
    page.goto("/people/")
    menu = page.get_by_role("navigation", name="Main")
    expect(menu.get_by_role("link", name="People")).to_be_in_viewport(ratio=1)
    expect(menu.get_by_role("button", name="Sign out")).to_be_in_viewport(ratio=1)
