from playwright.sync_api import expect

from dropturk.base.errors import Refused
from dropturk.datasets.models import Label
from dropturk.jobs.kinds import rules
from dropturk.jobs.models import Template
from tests.browser.engines import chromium_only
from tests.factories import give_label


def test_a_job_is_done_by_keyboard_alone(make_bench, check_page):
    bench = make_bench(["Total", "0012", "=1+1"])
    bench.page.goto("/work/")
    check_page(bench.page, "work-list")
    bench.press("Enter")
    bench.reaches("working")
    bench.answer()
    check_page(bench.page, "transcribe")
    bench.answer()
    bench.answer()

    bench.reaches("finished")
    labels = Label.objects.filter(crop__tasks__job=bench.job)
    assert {(label.crop.reading, label.text) for label in labels} == {(w, w) for w in bench.words}
    expect(bench.page.locator("#count")).to_have_text("3")
    expect(bench.page.locator("#pace")).to_be_visible()


def test_each_flag_has_a_key_and_two_ask_one_thing_more(make_bench, check_page):
    bench = make_bench(list("abcdef")).open()
    bench.press("Control+1")
    check_page(bench.page, "which-way-up")
    bench.press("Escape", "Control+1", "3", "Control+2", "Control+2", "Control+o", "Control+1")
    bench.press("Control+3", "Control+4", "Control+5")
    assert bench.answers("flag", "detail") == [
        ("bad_crop", None),
        ("blank", None),
        ("misoriented", {"turn": 270}),
        ("misoriented", {"turn": 90}),
        ("non_english", {"script": "Cyrl"}),
        ("unreadable", None),
    ]


def test_a_faulty_answer_is_refused_on_the_spot(make_bench):
    bench = make_bench(allowed_characters="0-9.", pattern=r"\d+\.\d\d").open()
    for typed, key, cause in [
        (" ", "Enter", "Type the word"),
        ("12.50", "Control+4", "not both"),
        ("12.5O", "Enter", "“O” is not allowed"),
        ("12.5", "Enter", "does not fit the pattern"),
    ]:
        bench.keyboard.type(typed)
        bench.press(key)
        expect(bench.remark).to_contain_text(cause)
        expect(bench.field).to_have_value(typed)
        bench.press("Escape")
    bench.answer("12.50")
    assert bench.answers() == ["12.50"]


def test_the_browser_and_the_server_accept_the_same_texts(make_bench):
    page = make_bench(pattern=".+").open().page
    texts = [
        "12",
        "١٢",
        "e\u0301",
        "𝒳",
        "a\u00a0b",
        " a\x85b",
        "ß_",
        "a\x07",
        "a\ufffd",
        "a" * 1000,
        "a" * 1001,
        "",
    ]
    patterns = ["", r"\d+", r"\w+", ".", r"a\sb", "[^a]+", "(a+)+b", r"[^\W\d]{,2}", r"\w{1,140}"]
    designs = [{"pattern": pattern} for pattern in patterns]
    check = """async ([texts, rules]) => {
        const { faultIn, tidy } = await import("/static/js/workbench/rules.js");
        return texts.map((text) => faultIn(tidy(text), rules));
    }"""

    def fault_in(template, text):
        try:
            rules.clean_word(template, text, "")
        except Refused as reason:
            return str(reason)
        return ""

    for design in [*designs, {"allowed_characters": "12é𝒳ab"}]:
        template = Template(**design)
        in_browser = page.evaluate(check, [texts, rules.for_browser(template)])
        assert in_browser == [fault_in(template, text) for text in texts], design


def test_the_heaviest_screen_loads_under_100_kb_of_scripts(make_bench):
    bench, scripts = make_bench(kind="page", pattern=r"\w+"), []
    bench.page.on("response", lambda got: got.url.endswith(".js") and scripts.append(got))
    bench.open()
    assert any("re2js" in script.url for script in scripts)
    assert sum(len(script.body()) for script in scripts) < 100_000


@chromium_only
def test_keys_that_type_are_never_shortcuts(make_bench):
    bench = make_bench().open()
    devtools = bench.page.context.new_cdp_session(bench.page)
    alt, control, shift = 1, 2, 8
    # AltGr as Windows reports it, Option on a Mac, and the Persian half space.
    for text, code, modifiers in [
        ("#", "Digit3", control | alt),
        ("ó", "KeyO", control | alt),
        ("ż", "KeyZ", control | alt),
        ("£", "Digit3", alt),
        ("\u200c", "Digit2", control | shift),
    ]:
        key = {"key": text, "code": code, "modifiers": modifiers}
        devtools.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", **key})
        devtools.send("Input.insertText", {"text": text})
    bench.answer("1234?/")
    assert bench.answers("text", "detail") == [("#óż£\u200c1234?/", None)]


@chromium_only
def test_the_enter_that_ends_a_composition_does_not_answer(make_bench):
    bench = make_bench().open()
    devtools = bench.page.context.new_cdp_session(bench.page)
    enter = {"type": "rawKeyDown", "key": "Enter", "code": "Enter"}
    devtools.send("Input.imeSetComposition", {"text": "に", "selectionStart": 1, "selectionEnd": 1})
    devtools.send("Input.dispatchKeyEvent", enter | {"windowsVirtualKeyCode": 13})
    devtools.send("Input.insertText", {"text": "日本"})
    devtools.send("Input.dispatchKeyEvent", enter | {"windowsVirtualKeyCode": 229})  # As in Safari.
    expect(bench.field).to_have_value("日本")
    bench.press("Enter")
    assert bench.answers() == ["日本"]


def test_right_to_left_text_runs_right_to_left_and_is_stored_as_typed(make_bench):
    bench = make_bench().open()
    bench.keyboard.type("שלום 12")
    expect(bench.field).to_have_css("direction", "rtl")
    bench.press("Enter")
    expect(bench.field).to_have_css("direction", "ltr")
    assert bench.answers() == ["שלום 12"]


def test_the_field_keeps_the_focus_while_the_tools_are_used(make_bench, check_page):
    bench = make_bench().open()
    image = bench.page.locator("#stage img")
    height = image.bounding_box()["height"]
    bench.page.get_by_role("button", name="Contrast").click()
    bench.page.get_by_text("Type what you see.").click()
    bench.page.locator("#stage").click()
    bench.press("PageUp", "F1")
    expect(bench.page.get_by_role("dialog", name="Keys")).to_contain_text("Back to the last answer")
    assert image.bounding_box()["height"] > height
    check_page(bench.page, "keys")
    bench.press("Escape")
    expect(bench.field).to_be_focused()
    expect(image).not_to_have_css("filter", "none")
    bench.press("Tab", "Tab", "4", "Enter")
    assert bench.answers("text", "flag") == [("4", "")]


def test_undo_corrects_earlier_answers_and_skip_passes_a_word_over(make_bench):
    bench = make_bench(["Total", "Cash", "Thanks"]).open()
    first = bench.word
    bench.answer("wrong")
    second = bench.answer()
    assert len(bench.answers()) == 2
    bench.keyboard.type("half")

    bench.press("ArrowUp", "Control+z")
    expect(bench.field).to_have_value("wrong")
    bench.answer(first)
    bench.press("Enter")
    expect(bench.field).to_have_value("half")
    bench.press("Control+k")

    bench.reaches("finished")
    labels = Label.objects.filter(crop__tasks__job=bench.job)
    assert {label.text for label in labels} == {first, second}
    expect(bench.page.locator("#count")).to_have_text("2")


def test_a_held_enter_accepts_one_suggestion_only(make_bench):
    bench = make_bench(shows_suggestion=True, shows_context=True).open()
    for _ in range(3):
        bench.keyboard.down("Enter")
    assert len(bench.answers()) == 1


def test_a_practice_round_says_what_was_right(make_bench):
    def add_gold(page):
        crop = page.crops.get(reading="Total")
        give_label(crop, "Total", origin="reviewed", is_gold=True)

    bench = make_bench(prepare=add_gold, job={"qualification": 1}).open()
    expect(bench.page.get_by_text("Practice round", exact=True)).to_be_visible()
    bench.answer("Tota1")
    expect(bench.page.get_by_role("log")).to_contain_text("You typed “Tota1”. It says “Total”.")


def test_the_annotator_sees_their_accuracy_once_it_is_known(make_bench):
    bench = make_bench().open()
    expect(bench.page.get_by_text("accuracy")).to_be_hidden()
    bench.job.worker_records.update(right=97, judged=100)
    bench.answer()
    expect(bench.page.locator("#accuracy")).to_have_text("97%")


@chromium_only
def test_it_works_by_touch_on_a_phone(make_bench):
    phone = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
    bench = make_bench(browser=phone).open()
    bench.page.get_by_role("button", name="Blank").tap()
    bench.keyboard.insert_text("Total")
    bench.page.get_by_role("button", name="Next").tap()
    expect(bench.page.get_by_role("textbox", name="What the picture says")).to_be_focused()
    assert bench.answers("text", "flag") == [("", "blank"), ("Total", "")]
