"""How long an annotator waits, in Chromium against `dropturk serve`, on a large job.

    python -m benchmarks.workbench [DATA] [--tasks 100000] [--words 200]

DATA is a folder of labelled crops, repeated to fill the job; without it, words are drawn.
A wait runs from the key's own time stamp to the end of the first frame painted with its result.
"""

import json
import os
import shutil
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import click
import numpy as np
from playwright.sync_api import BrowserContext, Page, expect, sync_playwright

from dropturk.ops.startup import start_django
from ocr_bridge import formats, pipeline
from ocr_bridge.page import Word, quad_of
from tests.browser.server import Server

LABEL_STUDIO_P50_MS = 483
# 240 words a minute, several times what a person does, so that the hand empties faster too.
SECONDS_A_WORD = 0.25
BOXES = 1000
PAGE_SIZE = (2480, 3508)
ROW = "{:<40}{:>8}{:>8}{:>8}"

# Times each event of one type and key until `isReady` holds and a frame has been painted.
STOPWATCH = """([type, key]) => {
    const waits = (window.waits = []);
    const picture = () => document.querySelector("#stage img");
    const isReady = (before) => {
        const field = document.activeElement;
        if (key !== "Enter") return true;
        return picture() !== before && picture()?.complete && field.id === "answer" && !field.value;
    };
    addEventListener(type, async (event) => {
        if (event.key !== (key ?? undefined) || waits !== window.waits) return;
        const before = picture();
        do await new Promise(requestAnimationFrame); while (!isReady(before));
        await scheduler.postTask(() => {}, { priority: "user-blocking" });
        waits.push(performance.now() - event.timeStamp);
    }, true);
}"""
COUNTED = """async (count) => {
    while (waits.length < count) await new Promise(requestAnimationFrame);
}"""


def fill(data: Path | None, tasks: int) -> tuple[str, int, int]:
    """Make a job of words and a job of one dense page. Returns a session and the two jobs."""
    start_django()
    from django.core.files.base import ContentFile
    from django.test import Client

    from dropturk.accounts.models import Role
    from dropturk.datasets.crops import crops_of, store_crops
    from dropturk.jobs.actions import create_job
    from dropturk.jobs.kinds.stock import stock_template
    from dropturk.registry.serving import live_model
    from tests.factories import make_dataset, make_page, make_pool, make_user, picture

    if data:
        real = [crop for crop in formats.load(data).crops if crop.text][:200]
        samples = cycle([(crop.text, pipeline.clean_image(crop.image)) for crop in real])
    else:
        samples = cycle([(f"word{number}", picture(f"word{number}")) for number in range(200)])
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
    page = context.new_page()
    network = {"offline": False, "downloadThroughput": -1, "uploadThroughput": -1}
    devtools = context.new_cdp_session(page)
    devtools.send("Network.enable")
    devtools.send("Network.emulateNetworkConditions", network | {"latency": latency_ms})
    page.goto(f"/work/{job}/")
    expect(page.locator("#bench")).to_have_attribute("data-state", "working")
    return page


def time_keys(page: Page, key: str, times: int, text: str = "", pause: float = 0.05) -> list[float]:
    page.evaluate(STOPWATCH, ["keydown", key])
    for count in range(1, times + 1):
        started = time.monotonic()
        page.keyboard.type(text)
        page.keyboard.press(key)
        page.evaluate(COUNTED, count)
        time.sleep(max(0, started + pause - time.monotonic()))
    return page.evaluate("waits")


def time_drag(page: Page, steps: int) -> list[float]:
    box = page.locator("#outline").bounding_box()
    assert box
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.evaluate(STOPWATCH, ["pointermove", None])
    page.mouse.move(x + 100, y - 60, steps=steps)
    page.mouse.up()
    return page.evaluate("waits")


def script_bytes(page: Page) -> int:
    """Every script that the page loaded, uncompressed."""
    loaded: list[dict[str, Any]] = page.evaluate(
        "performance.getEntriesByType('resource').map((entry) => entry.toJSON())"
    )
    return sum(entry["decodedBodySize"] for entry in loaded if entry["name"].endswith(".js"))


@click.command(help=__doc__)
@click.argument("data", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("--tasks", default=100_000, help="Tasks in the job.")
@click.option("--words", default=200, help="Words to type at each latency.")
def main(data: Path | None, tasks: int, words: int) -> None:
    waits = {}
    with tempfile.TemporaryDirectory() as folder:
        os.environ["DROPTURK_HOME"] = home = f"{folder}/home"
        os.environ["DJANGO_SETTINGS_MODULE"] = "dropturk.config.settings"
        session, word_job, page_job = fill(data, tasks)
        with Server(home) as server, sync_playwright() as playwright:
            expect.set_options(timeout=60_000)
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            context = browser.new_context(base_url=server.url)
            context.add_cookies([{"name": "sessionid", "value": session, "url": server.url}])
            for latency in (0, 100):
                page = open_job(context, word_job, latency)
                case = f"Enter to the next word, {latency} ms latency"
                waits[case] = time_keys(page, "Enter", words, "Total", SECONDS_A_WORD)
                expect(page.locator("#saved")).to_have_text("All saved")
                saved, word_bytes = page.locator("#count").inner_text(), script_bytes(page)
                page.close()
            page = open_job(context, page_job)
            waits[f"Page of {BOXES:,} boxes: Tab"] = time_keys(page, "Tab", 100)
            waits[f"Page of {BOXES:,} boxes: a letter"] = time_keys(page, "a", 100)
            waits[f"Page of {BOXES:,} boxes: dragging a box"] = time_drag(page, 100)
            page_bytes = script_bytes(page)

    figures = {case: np.percentile(ms, [50, 95, 100]).round(1) for case, ms in waits.items()}
    print(ROW.format("Milliseconds", "p50", "p95", "worst"))
    for case, row in figures.items():
        print(ROW.format(case, *row))
    near, far, *on_page = figures.values()
    p50 = max(near[0], far[0])
    print(f"\n{saved} of {2 * words} answers saved, on a job of {tasks:,} tasks.")
    print(f"JavaScript: {word_bytes:,} bytes for words, {page_bytes:,} for pages.")
    ratio = LABEL_STUDIO_P50_MS / p50
    print(f"Label Studio's p50 of {LABEL_STUDIO_P50_MS} ms, measured apart, is {ratio:.0f}x this.")
    result = {
        "next_word_p50_ms": p50,
        "next_word_p95_ms": max(near[1], far[1]),
        "page_p95_ms": max(row[1] for row in on_page),
        "js_bytes": word_bytes,
        "page_js_bytes": page_bytes,
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
