from playwright.sync_api import expect

from dropturk.accounts.models import Role
from dropturk.datasets.models import Label, Page
from tests.browser.engines import chromium_only
from tests.factories import make_user, picture


def words_of(bench):
    bench.reaches("finished")
    crops = Page.objects.get(tasks__job=bench.job, is_complete=True).crops.current()
    return [(c.label.text or c.label.flag, c.box) for c in crops.order_by("position")]


def test_on_a_sheet_only_the_wrong_readings_are_touched(make_bench, check_page):
    bench = make_bench(prepare=lambda page: page.crops.update(confidence=0.5), kind="verify").open()
    shown = [field.input_value() for field in bench.page.get_by_role("textbox").all()]
    bench.press("Tab")
    bench.answer("fixed")
    bench.press("Control+3", "Escape", "Control+Enter")
    expect(bench.remark).to_contain_text("Type the word")
    check_page(bench.page, "verify")
    bench.press("Control+k", "Control+Enter")

    bench.reaches("finished")
    labels = Label.objects.filter(crop__tasks__job=bench.job)
    assert {label.crop.reading: label.text or label.flag for label in labels} == {
        shown[0]: shown[0],
        shown[1]: "fixed",
        shown[2]: "unreadable",
    }


def test_crops_are_classified_with_one_key_each(make_bench, check_page):
    bench = make_bench(["Total", "Cash"], kind="classify").open()
    check_page(bench.page, "classify")
    blank = bench.word
    bench.press("4", "Enter")
    bench.reaches("finished")
    label = Label.objects.get(crop__tasks__job=bench.job)
    assert (label.crop.reading, label.flag) == (blank, "blank")


def test_a_page_is_edited_by_keyboard_and_survives_a_reload(make_bench, check_page):
    bench = make_bench(["ab cd", "Tot", "al", "smudge", "end"], kind="page", shows_suggestion=True)
    bench.open()
    bench.press("Control+d", "Tab", "Tab", "Control+j", "Tab", "Control+e", "Control+e")
    bench.press("Control+z", "Control+z", "Control+y")
    bench.keyboard.type("End")
    bench.press("Alt+ArrowDown", "Alt+Shift+ArrowLeft")
    check_page(bench.page, "page")

    bench.open()
    expect(bench.field).to_have_value("End")
    expect(bench.field).to_be_in_viewport()
    bench.press("Control+b", "Control+Enter")
    expect(bench.remark).to_contain_text("Type the word")
    bench.press("Control+3", "Control+Enter")

    assert words_of(bench) == [
        ("ab", (6, 8, 80, 44)),
        ("cd", (116, 8, 190, 44)),
        ("Total", (6, 64, 190, 156)),
        ("End", (6, 235, 187, 271)),
        ("unreadable", (92, 235, 200, 271)),
    ]


def test_boxes_are_drawn_moved_and_resized_with_the_mouse_at_any_zoom(make_bench):
    bench = make_bench(["Total", "Cash"], kind="page", shows_suggestion=True).open()
    bench.press("PageDown", "PageDown")

    def drag(*points):
        paper = bench.page.locator("#paper").bounding_box()
        scale, mouse = paper["width"] / 200, bench.page.mouse
        for (x, y), then in zip(points, (mouse.down, mouse.up), strict=True):
            mouse.move(paper["x"] + x * scale, paper["y"] + y * scale, steps=2)
            then()

    drag((190, 44), (80, 40))
    drag((180, 80), (184, 90))
    drag((100, 10), (150, 40))
    bench.keyboard.type("due")
    bench.press("Control+Enter")

    assert words_of(bench) == [
        ("Total", (6, 8, 80, 40)),
        ("due", (100, 10, 150, 40)),
        ("Cash", (10, 74, 194, 110)),
    ]


@chromium_only
def test_a_finger_picks_a_box_and_drags_it(make_bench):
    phone = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
    bench = make_bench(list("abc"), browser=phone, kind="page", shows_suggestion=True).open()
    devtools = bench.page.context.new_cdp_session(bench.page)

    def at(x, y):
        paper = bench.page.locator("#paper").bounding_box()
        scale = paper["width"] / 200
        return {"x": paper["x"] + x * scale, "y": paper["y"] + y * scale}

    bench.page.touchscreen.tap(**at(99, 150))
    expect(bench.field).to_have_value("c")
    for touch, points in [("Start", [at(99, 140)]), ("Move", [at(99, 155)]), ("End", [])]:
        devtools.send("Input.dispatchTouchEvent", {"type": f"touch{touch}", "touchPoints": points})
    bench.press("Shift+Tab")
    bench.page.get_by_role("button", name="Save").tap()

    assert words_of(bench)[2] == ("c", (6, 135, 190, 171))


def test_a_page_of_a_thousand_boxes_is_not_saved_unread_by_accident(make_bench):
    def shrink(page):
        for crop in (crops := list(page.crops.all())):
            left, top = 20 * (crop.position % 10), 20 * (crop.position // 10)
            crop.quad = [[left, top], [left + 18, top], [left + 18, top + 9], [left, top + 9]]
        page.crops.bulk_update(crops, ["quad"])

    bench = make_bench(["a"] * 1000, prepare=shrink, kind="page", shows_suggestion=True).open()
    bench.press("Tab", "b", "Control+Enter")
    expect(bench.remark).to_contain_text("You have not been to 998")
    bench.press("Control+Enter")
    assert [text for text, _ in words_of(bench)] == ["a", "b", *"a" * 998]


def test_a_manager_makes_a_template_and_tries_it(server, open_page, check_page):
    page = open_page(server, make_user(Role.MANAGER))
    page.goto("/templates/")
    check_page(page, "templates")
    page.get_by_role("link", name="New template").click()
    page.get_by_role("link", name="Transcribe").click()
    page.get_by_label("Name").fill("Amounts with cents")
    page.get_by_label("Pattern").fill(r"\d+\.\d\d")
    page.get_by_label("Show the surrounding line").check()
    example = {"name": "amount.png", "mimeType": "image/png", "buffer": picture("12.50")}
    page.get_by_label("Add example images").set_input_files(example)
    page.get_by_label("Their captions").fill("Type 12.50")
    check_page(page, "template-form")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved version 1.")).to_be_visible()
    check_page(page, "template")

    page.get_by_role("link", name="Preview").click()

    expect(page.get_by_role("img", name="The word to read")).to_be_visible()
    expect(page.get_by_role("figure")).to_have_text("Type 12.50")
    page.keyboard.type("12,50\n")
    expect(page.get_by_role("alert")).to_contain_text("does not fit the pattern")
    check_page(page, "preview")
