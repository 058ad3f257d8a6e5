import msgspec
from playwright.sync_api import expect

from dropturk.accounts.models import Role
from dropturk.base.work import Status
from dropturk.fields.gate import Result, Scores
from dropturk.jobs.field_labels import read_page
from dropturk.jobs.kinds.stock import stock_template
from dropturk.jobs.models import Template
from ocr_bridge.fields.alignment import text_under
from ocr_bridge.metrics import Matches
from tests.browser import journey
from tests.browser.journey import follow, press
from tests.factories import make_dataset, make_user, serial
from tests.fields.helpers import (
    add_form,
    answer,
    changed,
    finished_field_run,
    lab_template,
    label_of,
    start,
)
from tests.samples import scan


def texts(values, *fields):
    return [value.text for field in fields for value in values if value.field == field]


def test_fields_are_defined_and_then_labelled_by_keyboard(server, open_page, check_page):
    user = make_user(Role.MANAGER, Role.ENGINEER, Role.ANNOTATOR)
    dataset, name = make_dataset(user), f"Water {next(serial)}"
    form, values = add_form(dataset, 1, drawn=True)
    page = open_page(server, user, viewport={"width": 1500, "height": 900})
    page.goto("/fields/")
    check_page(page, "fields-list")
    follow(page, "Define fields")
    page.get_by_label("Name", exact=True).fill(name)
    for number, field in enumerate(["site", "sample", "substance"], 1):
        page.get_by_label(f"Name of field {number}", exact=True).fill(field)
    page.get_by_label("Group of field 3", exact=True).fill("measurement")
    check_page(page, "fields-define")
    press(page, "Save")
    follow(page, "Labels, runs and models of these fields")
    check_page(page, "fields-detail")
    follow(page, f"Start a job on {dataset}")
    page.locator("[name=workforce][value=me]").check()
    press(page, "Start the job")
    follow(page, "Start labelling")

    keys, (site, sample) = page.keyboard, texts(values, "site", "sample")
    substances = texts(values, "substance")
    expect(page.locator("#caption")).to_have_text("site")
    keys.type(site[:4])
    keys.press("Alt+Shift+ArrowRight")
    expect(page.locator("#answer")).to_have_value(site)
    keys.press("Enter")
    keys.press("ArrowDown")
    keys.type(sample)  # Over a pick in the wrong place, which it leaves.
    expect(page.locator("#offer")).to_contain_text(sample)
    keys.press("Enter")
    page.reload()
    expect(page.locator("#caption")).to_have_text("substance")
    assert site not in page.evaluate("JSON.stringify(localStorage)")
    keys.type(substances[0])
    keys.press("Enter")
    for _ in substances[1:]:
        keys.press("ArrowDown")
        keys.press("Enter")
    keys.press("Shift+Tab")
    keys.press("Control+E")
    keys.press("Control+Z")
    keys.insert_text("Mend\ufffdd")
    keys.press("Control+Enter")
    expect(page.locator("#remark")).to_contain_text("could not be read")
    check_page(page, "fields-unread")
    keys.type("Mended")
    check_page(page, "fields-bench")
    keys.press("Control+Enter")
    expect(page.locator("#bench")).to_have_attribute("data-state", "finished")
    label = label_of(Template.objects.get(name=name), form)
    assert [value.text for value in label.values] == [site, sample, *substances[:-1], "Mended"]
    assert all(value.box for value in label.values)
    assert text_under(label.values[1].box, read_page(form)) == sample


def test_a_value_of_several_words_is_picked_on_a_phone(server, open_page):
    manager = make_user(Role.MANAGER)
    dataset, template = make_dataset(manager), lab_template(manager)
    _, values = add_form(dataset, 1, drawn=True)
    job, [person] = start(manager, dataset, template, 1, overlap=1)
    [site] = texts(values, "site")
    page = open_page(server, person, viewport={"width": 390, "height": 780})
    page.goto(f"/work/{job.pk}/")
    page.get_by_role("list", name="Fields").get_by_text("site").click()
    page.keyboard.insert_text(site[:4])
    press(page, "One word more")
    expect(page.locator("#answer")).to_have_value(site)
    expect(page.get_by_role("button", name="Save")).to_be_in_viewport()


def test_a_dispute_is_decided(server, open_page, check_page):
    manager = make_user(Role.MANAGER)
    dataset, template = make_dataset(manager), lab_template(manager)
    form, values = add_form(dataset, 1, drawn=True)
    job, people = start(manager, dataset, template, 2, overlap=2)
    answer(people[0], job, changed(values, "site", "Nowhere"))
    answer(people[1], job, values)
    page = open_page(server, manager)
    page.goto(f"/review/jobs/{job.pk}/")
    follow(page, "Page 1 of 001.png")
    check_page(page, "fields-dispute")
    expect(page.get_by_role("img", name="That part of the page")).to_have_count(1)
    for given in ("Nowhere", *texts(values, "site")):
        press(page, given)
        expect(page.locator(".is-doubtful")).to_have_value(given)
    page.locator(".is-doubtful").fill("S\ufffdmewhere")
    press(page, "Save as reviewed")
    expect(page.get_by_label("site", exact=True)).to_have_value("S\ufffdmewhere")
    expect(page.get_by_text("Type the real one")).to_be_visible()
    check_page(page, "fields-dispute-refused")
    page.get_by_label("site", exact=True).fill("Somewhere")
    press(page, "Save as reviewed")
    expect(page.get_by_text("Nothing to decide")).to_be_visible()
    assert texts(label_of(template, form).values, "site") == ["Somewhere"]
    follow(page, "Labels")
    check_page(page, "fields-labels")


def test_a_scan_gets_other_fields_and_is_corrected(server, open_page, check_page):
    stock_template("fields")
    page = open_page(server, make_user(Role.SCAN_USER))
    page.goto("/")
    journey.make_searchable(page, "a.png", scan("Bakery Ltd\n03/04/2026\nBread 4.50\nTotal 4.50"))
    page.goto("/scans/")
    page.get_by_label("Fields to find").select_option(label="Receipt fields")
    press(page, "Find them again")
    expect(page.get_by_text("Looking for the fields of 1 scan.")).to_be_visible()
    expect(page.get_by_role("link", name="PDF of a.png")).to_be_visible()
    check_page(page, "fields-scans")
    page.get_by_text("to check").click()
    page.get_by_label("item", exact=True).fill("Bread")
    page.get_by_label("price", exact=True).fill("4.50")
    page.get_by_label("date", exact=True).fill("3 April 2026")
    check_page(page, "fields-correct")
    press(page, "Save")
    expect(page.get_by_role("group", name="Line item").locator("tbody tr")).to_have_count(1)
    expect(page.locator(".facts")).to_contain_text("2026-04-03")
    check_page(page, "fields-scan")


def test_a_runs_model_is_compared_and_made_live(server, open_page, check_page):
    user = make_user(Role.MANAGER, Role.ENGINEER)
    dataset, template = make_dataset(user), lab_template(user)
    run = finished_field_run(user, template, dataset)
    scores = [Matches(hits, 40, 40) for hits in (38, 20)]
    result = Result(10, *(Scores(each, {"site": each}, 80, 99) for each in scores), noise=4)
    done = {"status": Status.DONE, "due_at": None}
    run.comparisons.create(owner=user, figures=msgspec.to_builtins(result), **done)
    page = open_page(server, user)
    page.goto(f"/fields/{template.pk}/")
    follow(page, str(run))
    check_page(page, "fields-run")
    press(page, "Make it live")
    press(page, "Go back to the rules")
    expect(page.get_by_text("The model is out of service.")).to_be_visible()
