import pytest
from playwright.sync_api import expect

from dropturk.accounts.models import Role
from dropturk.datasets.crops import data_url
from tests.browser.clock import stop_clock
from tests.factories import make_dataset, make_page, make_user, picture
from tests.jobs.kinds.helpers import start_job

# The page deals with a reply as soon as it has read it, before a test can see the new count.
COUNT_REPLIES = """{
  const read = Response.prototype.json;
  Response.prototype.json = async function () {
    const reply = await read.call(this);
    const counts = document.documentElement.dataset;
    counts.replies = Number(counts.replies ?? 0) + 1;
    return reply;
  };
}"""


class Bench:
    """One annotator's tab on one job."""

    def __init__(self, page, job, worker, words):
        self.page, self.job, self.worker, self.words = page, job, worker, words
        self.keyboard, self.field = page.keyboard, page.locator("#answer")
        self.saved, self.remark = page.locator("#saved"), page.locator("#remark")

    def open(self, state="working"):
        self.page.goto(f"/work/{self.job.pk}/")
        self.reaches(state)
        return self

    def stop_clock(self):
        """Before `open`. The page's timers then run only in `wait`, however slow the machine is."""
        self.page.add_init_script(COUNT_REPLIES)
        stop_clock(self.page)
        return self

    def wait(self, seconds):
        """Move the stopped clock on. Each timer that falls due fires once."""
        self.page.clock.fast_forward(int(1000 * seconds))
        self.page.clock.run_for(1)  # For the timers that those have set with no delay.

    def reply_after(self, seconds):
        """Wait so long, which must make the page ask the server, and let it take in the reply."""
        root = self.page.locator("html")
        replies = int(root.get_attribute("data-replies"))
        with self.page.expect_response("**/sync") as response:
            self.wait(seconds)
        expect(root).to_have_attribute("data-replies", str(replies + 1))
        return response.value

    def another_tab(self):
        return Bench(self.page.context.new_page(), self.job, self.worker, self.words)

    def reaches(self, state):
        expect(self.page.locator("#bench")).to_have_attribute("data-state", state)

    def press(self, *keys):
        for key in keys:
            self.keyboard.press(key)

    @property
    def word(self):
        """What the picture on show says."""
        source = self.page.locator("#stage img").get_attribute("src")
        return next(word for word in self.words if data_url(picture(word)) == source)

    def answer(self, text=None):
        text = text or self.word
        self.keyboard.type(text)
        self.press("Enter")
        return text

    def answers(self, *fields):
        """What the server has, once the screen says that it has everything."""
        expect(self.saved).to_have_text("All saved")
        stored = self.job.answers.order_by("pk").values_list(*fields or ["text"], flat=not fields)
        return sorted(stored, key=str)

    def storage(self):
        return self.page.evaluate("JSON.stringify(localStorage)")


@pytest.fixture
def make_bench(server, open_page):
    def make(words=("Total", "12.50", "Cash", "Thanks"), *, browser=None, prepare=None, **design):
        worker, dataset = make_user(Role.ANNOTATOR), make_dataset(make_user(Role.MANAGER))
        page = make_page(dataset, words)
        if prepare:
            prepare(page)
        job = start_job(dataset, worker, **design)
        return Bench(open_page(server, worker, **browser or {}), job, worker, words)

    return make
