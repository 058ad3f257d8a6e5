"""Timing a page from inside: from an event's own time stamp to the end of a painted frame."""

from typing import Any
from urllib.parse import urlsplit

from playwright.sync_api import BrowserContext, Page

START = """([type, key]) => {
    const waits = (window.waits = []);
    const expectation = %s;
    addEventListener(type, async (event) => {
        if (event.key !== (key ?? undefined) || waits !== window.waits) return;
        const isReady = expectation();
        do await new Promise(requestAnimationFrame); while (!isReady());
        await scheduler.postTask(() => {}, { priority: "user-blocking" });
        waits.push(performance.now() - event.timeStamp);
    }, true);
}"""
COUNTED = """async (count) => {
    const deadline = performance.now() + 60_000;
    while (waits.length < count) {
        if (performance.now() > deadline) throw new Error("The result never came.");
        await new Promise(requestAnimationFrame);
    }
}"""
NEXT_FRAME = "() => () => true"


def start(page: Page, event: str, key: str | None = None, expectation: str = NEXT_FRAME) -> None:
    """`expectation` is called at each event, and returns a test of whether its result is there."""
    page.evaluate(START % expectation, [event, key])


def await_count(page: Page, count: int) -> None:
    page.evaluate(COUNTED, count)


def waits(page: Page) -> list[float]:
    return page.evaluate("waits")


def page_with_latency(context: BrowserContext, latency_ms: int) -> Page:
    page = context.new_page()
    network = {"offline": False, "downloadThroughput": -1, "uploadThroughput": -1}
    devtools = context.new_cdp_session(page)
    devtools.send("Network.enable")
    devtools.send("Network.emulateNetworkConditions", network | {"latency": latency_ms})
    return page


def script_bytes(page: Page) -> int:
    """Every script that the page loaded, uncompressed."""
    loaded: list[dict[str, Any]] = page.evaluate(
        "performance.getEntriesByType('resource').map((entry) => entry.toJSON())"
    )
    scripts = (entry for entry in loaded if urlsplit(entry["name"]).path.endswith(".js"))
    return sum(entry["decodedBodySize"] for entry in scripts)
