"""The baseline's side: from a click on Submit to the next word's picture."""

import base64
from collections.abc import Sequence
from pathlib import Path

from playwright.sync_api import Browser, Page

from benchmarks.load.installation import postgresql
from benchmarks.load.label_studio import image_links, project_of
from benchmarks.workbench import stopwatch

NEXT_PICTURE = """() => {
    const picture = () => document.querySelector("img[alt=image]");
    const before = picture().src;
    return () => picture()?.naturalWidth > 0 && picture().src !== before;
}"""


def measure(
    browser: Browser, venv: Path | None, tasks: int, pictures: Sequence[bytes], words: int
) -> tuple[list[float], int]:
    """The waits, and the bytes of its scripts. It needs a different picture for each word."""
    # The tasks that it will show carry their picture, which saves it a request for each.
    shown = [{"image": f"data:image/png;base64,{base64.b64encode(p).decode()}"} for p in pictures]
    rows = shown + image_links(tasks - len(shown))
    with postgresql() as database, project_of(rows, venv, database) as project:
        http = project.new_annotator()
        url, cookies = str(http.base_url), http.cookies.items()
        with browser.new_context(base_url=url) as context:
            context.add_cookies([{"name": n, "value": v, "url": url} for n, v in cookies])
            page = context.new_page()
            page.goto(f"/projects/{project.id}/data?labeling=1")
            waits = [answer_one(page) for _ in range(1 + words)]
            return waits[1:], stopwatch.script_bytes(page)  # The first has a cold start.


def answer_one(page: Page) -> float:
    """Its field has to be clicked for each word, which is left out of the wait."""
    page.get_by_test_id("textarea-input").click()
    page.keyboard.type("Total")
    page.keyboard.press("Enter")
    stopwatch.start(page, "click", expectation=NEXT_PICTURE)
    page.get_by_text("Submit", exact=True).click()
    stopwatch.await_count(page, 1)
    return stopwatch.waits(page)[0]
