"""How long an annotator waits in Chromium on a large job, beside Label Studio on one as large.

    python -m benchmarks.workbench [DATA] [--tasks 100000] [--words 100]

DATA is a folder of labelled crops, repeated to fill the job; without it, words are drawn.
A wait runs from a key or click to the end of the first frame painted with its result.
"""

import json
import os
import shutil
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import click
import numpy as np
from playwright.sync_api import Browser, BrowserContext, Page, expect, sync_playwright

from benchmarks.growth.home import start_in
from benchmarks.load.label_studio import venv_option
from benchmarks.workbench import label_studio, stopwatch
from ocr_bridge import formats, pipeline
from ocr_bridge.page import Word, quad_of
from tests.browser.server import Server

# 240 words a minute, several times what a person does, so that the hand empties faster too.
SECONDS_A_WORD = 0.25
BOXES = 1000
PAGE_SIZE = (2480, 3508)
ROW = "{:<42}{:>8}{:>8}{:>8}"

NEXT_WORD = """() => {
    const picture = () => document.querySelector("#stage img");
    const before = picture();
    const isEmpty = (field) => field.id === "answer" && !field.value;
    return () => picture() !== before && picture()?.complete && isEmpty(document.activeElement);
}"""


def sample_words(data: Path | None) -> list[tuple[str, bytes]]:
    from tests.factories import picture

    if not data:
        return [(f"word{number}", picture(f"word{number}")) for number in range(200)]
    real = [crop for crop in formats.load(data).crops if crop.text][:200]
    return [(crop.text, pipeline.clean_image(crop.image)) for crop in real]


def fill(sampled: list[tuple[str, bytes]], tasks: int) -> tuple[str, int, int]:
    """Make a job of words and a job of one dense page. Returns a session and the two jobs."""
    from django.core.files.base import ContentFile
    from django.test import Client

    from dropturk.accounts.models import Role
    from dropturk.datasets.crops import crops_of, store_crops
    from dropturk.jobs.actions import create_job
    from dropturk.jobs.kinds.stock import stock_template
    from dropturk.registry.serving import live_model
    from tests.factories import make_dataset, make_page, make_pool, make_user, picture

    samples = cycle(sampled)
    manager, annotator = make_user(Role.MANAGER), make_user(Role.ANNOTATOR)
    pool, jobs = make_pool(annotator), []
    for kind, pages in (("transcribe", max(1, tasks // BOXES)), ("page", 1)):
        dataset = make_dataset(manager)
        for _ in range(pages):
            page = make_page(dataset, [])
            texts, images = zip(*islice(samples, BOXES), strict=True)
            corners = ((40 + at % 16 * 150, 40 + at // 16 * 54) for at in range(BOXES))
            words = [
                Word(text, quad_of(x, y, x + 130, y + 40), 0.9)
                for text, (x, y) in zip(texts, corners, strict=True)
            ]
            store_crops(crops_of(page, words, live_model()), images)
        page.width, page.height = PAGE_SIZE
        page.image.save("page", ContentFile(picture("\n".join(["word " * 36] * 70), PAGE_SIZE)))
        template = stock_template(kind)
        jobs.append(create_job(manager, dataset, template, pool, name=kind, pauses_workers=False))
    client = Client()
    client.force_login(annotator)
    return client.cookies["sessionid"].value, jobs[0].pk, jobs[1].pk


def open_job(context: BrowserContext, job: int, latency_ms: int = 0) -> Page:
    page = stopwatch.page_with_latency(context, latency_ms)
    page.goto(f"/work/{job}/")
    expect(page.locator("#bench")).to_have_attribute("data-state", "working")
    return page


def time_keys(page: Page, key: str, times: int, text: str = "", pause: float = 0.05) -> list[float]:
    stopwatch.start(page, "keydown", key, NEXT_WORD if key == "Enter" else stopwatch.NEXT_FRAME)
    for count in range(1, times + 1):
        started = time.monotonic()
        page.keyboard.type(text)
        page.keyboard.press(key)
        stopwatch.await_count(page, count)
        time.sleep(max(0, started + pause - time.monotonic()))
    return stopwatch.waits(page)


def time_drag(page: Page, steps: int) -> list[float]:
    box = page.locator("#outline").bounding_box()
    assert box
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    stopwatch.start(page, "pointermove")
    page.mouse.move(x + 100, y - 60, steps=steps)
    page.mouse.up()
    return stopwatch.waits(page)


def measure(
    browser: Browser, home: str, session: str, word_job: int, page_job: int, words: int
) -> tuple[dict[str, list[float]], int, int]:
    """The waits of each case, and the bytes of the word screen's and the page editor's scripts."""
    waits = {}
    with Server(home) as server, browser.new_context(base_url=server.url) as context:
        context.add_cookies([{"name": "sessionid", "value": session, "url": server.url}])
        for latency in (0, 100):
            page = open_job(context, word_job, latency)
            case = f"Enter to the next word, {latency} ms latency"
            waits[case] = time_keys(page, "Enter", words, "Total", SECONDS_A_WORD)
            expect(page.locator("#saved")).to_have_text("All saved")
            saved, word_bytes = page.locator("#count").inner_text(), stopwatch.script_bytes(page)
            page.close()
        assert saved == f"{2 * words:,}", "Not every answer was saved."
        page = open_job(context, page_job)
        waits[f"Page of {BOXES:,} boxes: Tab"] = time_keys(page, "Tab", 100)
        waits[f"Page of {BOXES:,} boxes: a letter"] = time_keys(page, "a", 100)
        waits[f"Page of {BOXES:,} boxes: dragging a box"] = time_drag(page, 100)
        return waits, word_bytes, stopwatch.script_bytes(page)


def show(case: str, waits: list[float]) -> list[float]:
    """Print the median, the 95th percentile and the worst, and return them."""
    row = np.percentile(waits, [50, 95, 100]).round(1).tolist()
    print(ROW.format(case, *row))
    return row


@click.command(help=__doc__)
@click.argument("data", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("--tasks", default=100_000, help="Tasks in the job.")
@click.option("--words", default=100, help="Words to type at each latency.")
@click.option("--peer-words", default=30, help="Words to type in Label Studio. 0 leaves it out.")
@venv_option
def main(data: Path | None, tasks: int, words: int, peer_words: int, venv: Path | None) -> None:
    load, peer_bytes = os.getloadavg()[0], 0
    peer_waits: list[float] = []
    with tempfile.TemporaryDirectory() as folder:
        start_in(home := f"{folder}/home")
        sampled = sample_words(data)
        session, word_job, page_job = fill(sampled, tasks)
        with sync_playwright() as playwright:
            expect.set_options(timeout=60_000)
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            waits, word_bytes, page_bytes = measure(
                browser, home, session, word_job, page_job, words
            )
            if peer_words:
                pictures = list(islice(cycle(dict.fromkeys(p for _, p in sampled)), peer_words + 2))
                peer_waits, peer_bytes = label_studio.measure(
                    browser, venv, tasks, pictures, peer_words
                )

    print(f"A job of {tasks:,} tasks, with a load of {load:.1f} at the start.\n")
    print(ROW.format("Milliseconds", "p50", "p95", "worst"))
    near, far, *on_page = (show(case, ms) for case, ms in waits.items())
    result = {
        "next_word_p50_ms": max(near[0], far[0]),
        "next_word_p95_ms": max(near[1], far[1]),
        "page_p95_ms": max(row[1] for row in on_page),
        "js_bytes": word_bytes,
        "page_js_bytes": page_bytes,
    }
    if peer_waits:
        p50, p95, _ = show("Label Studio: Submit to the next word", peer_waits)
        print(f"\nLabel Studio's p50 is {p50 / near[0]:.0f} times ours, both with no latency.")
        print(f"It loads {peer_bytes:,} bytes of JavaScript.")
        result |= {"peer_next_word_p50_ms": p50, "peer_next_word_p95_ms": p95}
        result |= {"peer_js_bytes": peer_bytes}
    print(f"We load {word_bytes:,} bytes of JavaScript for words, and {page_bytes:,} for pages.")
    print(json.dumps(result))


if __name__ == "__main__":
    main()
