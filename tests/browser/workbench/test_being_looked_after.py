"""Guidelines, questions, mistakes, pay and notifications, from both ends."""

from decimal import Decimal

from playwright.sync_api import expect

from dropturk.datasets.models import Label, Origin
from dropturk.jobs.actions.review import correct
from dropturk.notifications.actions import refresh
from tests.factories import give_label, make_page
from tests.jobs.crew import answer, assert_consistent, words

LINES = [f"Line {n} of a letter that runs the whole width of its page, and on" for n in range(5)]


def test_a_question_is_answered_from_overview_and_becomes_an_example(
    make_bench, server, open_page, check_page
):
    bench = make_bench().stop_clock().open()  # It hears of both of the manager's changes at once.
    asked_about = bench.word
    bench.press("F2")
    bench.keyboard.type("Do I type the <b>dot</b>?\n")
    bench.wait(0)
    bench.answers()
    assert bench.word != asked_about

    manager = open_page(server, bench.job.owner)
    manager.goto("/overview/")
    expect(manager.get_by_text("Do I type the <b>dot</b>?")).to_be_visible()
    check_page(manager, "overview-question")
    manager.get_by_placeholder("Your answer").fill("Yes, always.")
    manager.get_by_label("Also show it to everyone").check()
    manager.get_by_role("button", name="Answer").click()
    expect(manager.get_by_text("has your answer")).to_be_visible()
    manager.goto(f"/jobs/{bench.job.pk}/guidelines/")
    manager.get_by_label("Instructions").fill("Type what you see, **with** its dots.")
    manager.get_by_role("button", name="Save as a new version").click()
    expect(manager.get_by_text("Workers are shown what has changed")).to_be_visible()
    check_page(manager, "guidelines")

    bench.page.clock.resume()
    bench.answer()
    aside = bench.page.get_by_role("complementary")
    expect(aside.get_by_role("figure")).to_contain_text("New Yes, always.")
    expect(aside.locator("ins")).to_contain_text("its dots.")
    expect(aside.locator("strong")).to_have_text("with")
    bench.answer()
    bench.answers()
    assert bench.job.answers.order_by("pk").last().guidelines == 3
    check_page(bench.page, "revised")

    refresh(bench.worker)
    bench.page.goto("/")
    bench.page.get_by_role("link", name="Notifications 2 unread").click()
    check_page(bench.page, "notifications")
    bench.page.get_by_role("link", name="A manager has replied").click()
    expect(bench.page.locator("#questions")).to_contain_text("Yes, always.")


def test_a_mistake_is_contested_and_the_period_is_closed_and_paid(
    make_bench, server, open_page, check_page
):
    bench = make_bench(["Total", "Cash"])
    job, page = bench.job, bench.page
    job.pool.pay_per_answer = Decimal("0.25")
    job.pool.save()
    first, second = (x.task.crop for x in answer(bench.worker, job, count=2, milliseconds=3000))
    correct(job.owner, first, "Wrong")
    correct(job.owner, second, second.reading.upper())

    page.goto("/my-work/")
    row = page.get_by_role("row").filter(has_text="Wrong")
    row.get_by_text("Contest").click()
    row.get_by_label("Why you were right").fill("Look again")
    row.get_by_role("button", name="Send to review").click()
    expect(page.get_by_text("It has gone to a reviewer")).to_be_visible()

    manager = open_page(server, job.owner)
    manager.goto("/review/")
    check_page(manager, "contest")
    manager.get_by_role("button", name="They are right").click()
    manager.get_by_role("link", name="Pay", exact=True).click()
    manager.get_by_role("link", name="Add a bonus or correction").click()
    manager.get_by_label("Amount").fill("5")
    manager.get_by_label("What it is for").fill("Found a wrong label")
    manager.get_by_role("button", name="Add it").click()
    expect(manager.get_by_text("It will be on the next statement")).to_be_visible()
    check_page(manager, "pay")
    manager.set_viewport_size({"width": 390, "height": 800})
    owed = manager.get_by_role("group", name="Not on a statement yet")
    assert owed.evaluate("(frame) => frame.scrollWidth <= frame.clientWidth")
    manager.on("dialog", lambda dialog: dialog.accept())
    manager.get_by_role("button", name="Close the period").click()
    manager.get_by_role("button", name="Mark all as paid").click()
    expect(manager.get_by_text("Marked 1 statement as paid")).to_be_visible()

    page.reload()
    expect(page.get_by_text("You were right", exact=True)).to_be_visible()
    check_page(page, "my-work")
    page.get_by_role("link", name="Period to").click()
    expect(page.get_by_text("5.50")).to_be_visible()
    check_page(page, "statement")
    assert Label.objects.get(crop=first).text == first.reading
    assert_consistent(job)


def test_a_palette_is_proposed_from_the_data_set_and_typed_with_keys(make_bench, server, open_page):
    bench = make_bench(["Straße"], palette="ßӧ", non_english_label="I can't type this script")
    give_label(make_page(bench.job.dataset, ["x"]).crops.get(), "Grüße", origin=Origin.REVIEWED)
    bench.open().keyboard.type("Stra")
    expect(bench.page.get_by_role("button", name="I can't type this script")).to_be_visible()
    bench.press("Alt+1", "e")
    bench.page.get_by_role("button", name="ӧ").click()
    bench.press("Enter")
    assert bench.answers() == ["Straßeӧ"]

    manager = open_page(server, bench.job.owner)
    manager.goto(f"/templates/{bench.job.template_id}/edit/")
    manager.get_by_text("Propose them from a data set").click()
    manager.get_by_role("button", name=bench.job.dataset.name).click()
    expect(manager.get_by_label("Palette of characters")).to_have_value("ß ӧ ü")


def test_lines_come_in_order_beside_their_page(make_bench, check_page):
    bench = make_bench(words(25), shows_page=True, palette="ß").open()
    expect(bench.page.get_by_role("img", name="The whole page")).to_be_visible()
    assert [bench.answer() for _ in range(22)] == words(22)
    expect(bench.page.locator("#outline")).to_be_in_viewport()
    check_page(bench.page, "beside-page")


def test_a_sheet_fits_whole_lines(make_bench):
    bench = make_bench(LINES, kind="verify").open()
    fits = "field => field.scrollWidth <= field.clientWidth"
    assert [field.evaluate(fits) for field in bench.page.get_by_role("textbox").all()] == [True] * 5
