from datetime import timedelta

import pytest
from django.contrib.auth.hashers import PBKDF2PasswordHasher
from django.contrib.sessions.models import Session
from django.urls import reverse
from django.utils import timezone
from playwright.sync_api import expect

from dropturk.accounts.models import Role
from dropturk.accounts.privacy import Privacy
from dropturk.jobs.dispatch import lease
from dropturk.jobs.models import WorkerRecord
from dropturk.quality.workers import WINDOW
from dropturk.web.workbench.screen import (
    CONFIDENTIAL_WATCH_SECONDS,
    HEARTBEAT_SECONDS,
    LULL_SECONDS,
)
from tests.browser.engines import chromium_only
from tests.factories import make_user, sign_nda

SYNC = "**/sync"
# Offline mode lets through the last request of a page that is closing.
STOP_SENDING = "() => { window.fetch = () => Promise.reject(new TypeError()); }"
HIDE = """() => {
  Object.defineProperty(document, "hidden", { value: true });
  document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
}"""


def test_answers_wait_out_a_dropped_network_and_then_leave_the_browser(make_bench):
    bench = make_bench().open()
    bench.page.context.set_offline(True)
    typed = [bench.answer(), bench.answer()]
    expect(bench.saved).to_have_text("2 not yet saved")
    expect(bench.page.get_by_role("log")).to_contain_text("The server is not answering")
    assert typed[0] in bench.storage()
    assert "data:" not in bench.storage()

    bench.page.context.set_offline(False)

    assert bench.answers() == sorted(typed)
    assert bench.storage() == "{}"


def test_a_reload_keeps_unsent_answers_and_the_half_typed_word(make_bench):
    bench = make_bench().open()
    bench.page.evaluate(STOP_SENDING)
    typed, half_typed = bench.answer(), bench.word
    bench.keyboard.type("Tha")
    bench.page.goto("about:blank")
    assert not bench.job.answers.exists()

    bench.open()

    assert (bench.word, bench.field.input_value()) == (half_typed, "Tha")
    assert bench.answers() == [typed]
    bench.press("Escape")
    for _ in range(3):
        bench.answer()
    bench.reaches("finished")


def test_the_list_of_work_sends_what_a_closed_tab_left(make_bench):
    bench = make_bench().open()
    bench.page.evaluate(STOP_SENDING)
    typed = bench.answer()
    with bench.page.expect_response(SYNC):
        bench.page.goto("/work/")
    assert bench.job.answers.get().text == typed


@chromium_only  # Playwright cannot read the body of a request from Firefox.
def test_an_answer_whose_receipt_was_lost_is_stored_once(make_bench):
    bench = make_bench().open()
    bench.page.route(SYNC, lambda route: (route.fetch(), route.abort()), times=1)
    typed = bench.answer()
    assert bench.answers() == [typed]


def test_answers_survive_an_expired_sign_in(make_bench):
    bench = make_bench().open()
    Session.objects.all().delete()
    typed = bench.answer()
    expect(bench.page.get_by_role("log").get_by_role("link", name="Sign in")).to_be_visible()
    bench.worker.password = PBKDF2PasswordHasher().encode("a long pass phrase", "salt", 1)
    bench.worker.save()

    other = bench.another_tab().page
    other.goto("/")
    other.get_by_label("E-mail address").fill(bench.worker.email)
    other.get_by_label("Password").fill("a long pass phrase")
    other.keyboard.press("Enter")

    assert bench.answers() == [typed]


def test_answers_survive_a_server_restart(make_bench, server):
    bench = make_bench().open()
    server.stop()
    try:
        typed = [bench.answer() for _ in bench.words]
        bench.reaches("cut")
    finally:
        server.start()
    bench.reaches("finished")
    assert bench.answers() == sorted(typed)


def test_it_works_where_the_browser_allows_no_storage(make_bench):
    bench = make_bench()
    refuse = "Object.defineProperty(window, 'localStorage', {get() { throw new DOMException(); }})"
    bench.page.add_init_script(refuse)
    typed = bench.open().answer()
    assert bench.answers() == [typed]


def test_a_page_that_leads_on_when_finished_does_so_only_once_all_is_saved(make_bench):
    def lead_on(route):
        page = route.fetch()
        route.fulfill(
            response=page,
            body=page.text().replace('"finished_url": ""', '"finished_url": "/healthz"'),
        )

    bench = make_bench(["Total"])
    bench.page.route(f"**/work/{bench.job.pk}/", lead_on)
    bench.open().answer()
    bench.page.wait_for_url("**/healthz")
    assert bench.job.answers.count() == 1


def test_two_tabs_get_different_words(make_bench):
    first = make_bench([f"word{number}" for number in range(25)]).open()
    second = first.another_tab().open()
    second.keyboard.type("kept")
    first.page.reload()
    first.reaches("working")
    expect(first.field).to_have_value("")
    second.press("Escape")

    typed = [tab.answer() for _ in range(3) for tab in (first, second)]

    assert len(set(typed)) == 6
    assert second.answers() == first.answers() == sorted(typed)


def test_held_by_others_is_not_finished_and_the_words_come_when_their_leases_end(make_bench):
    bench, other = make_bench(["Total"]), make_user(Role.ANNOTATOR)
    bench.job.pool.members.add(other)
    lease(other, bench.job, 1)
    bench.open("held")

    bench.job.slots.update(free_at=timezone.now())

    bench.reaches("working")
    bench.answer()
    bench.reaches("finished")


def test_leases_renew_while_someone_works_and_not_after_they_walk_away(make_bench):
    bench = make_bench().stop_clock().open()

    def renewed_after(seconds):
        nearly_over = timezone.now() + timedelta(minutes=1)
        bench.job.slots.update(free_at=nearly_over)
        bench.reply_after(seconds)
        return bench.job.slots.exclude(free_at=nearly_over).count()

    assert renewed_after(HEARTBEAT_SECONDS) == len(bench.words)
    assert renewed_after(600) == 0
    bench.press("a")
    assert renewed_after(0) == len(bench.words)


def test_a_word_is_not_swapped_mid_typing_when_its_lease_goes_to_someone_else(make_bench):
    bench, other = make_bench(["Total"]), make_user(Role.ANNOTATOR)
    bench.stop_clock().open().keyboard.type("To")
    bench.job.pool.members.add(other)
    bench.job.slots.update(free_at=timezone.now())
    assert lease(other, bench.job, 1).items

    bench.reply_after(HEARTBEAT_SECONDS)
    bench.answer("tal")
    bench.wait(1)

    assert bench.answers() == ["Total"]


def test_someone_who_is_barred_loses_the_pictures_but_not_their_answer(make_bench):
    bench = make_bench().open()
    bench.page.context.set_offline(True)
    typed = bench.answer()
    bench.job.pool.members.clear()
    bench.page.context.set_offline(False)
    bench.reaches("barred")
    expect(bench.page.locator("img[src^='data:']")).to_have_count(0)
    assert bench.answers() == [typed]


def test_a_newcomers_answers_go_at_once(make_bench):
    bench = make_bench([f"word{number}" for number in range(30)]).stop_clock().open()
    typed = bench.answer()
    bench.wait(LULL_SECONDS / 2)
    assert bench.answers() == [typed]


@chromium_only
def test_answers_go_with_the_next_lease_or_after_a_lull_or_when_the_tab_is_hidden(make_bench):
    bench, sent = make_bench([f"word{number}" for number in range(60)]), []
    page = bench.page
    WorkerRecord.objects.create(job=bench.job, worker=bench.worker, answers=WINDOW)
    bench.stop_clock().open()
    page.on("request", lambda request: request.post_data and sent.append(request.post_data_json))

    def type_at_a_persons_pace(words):
        for _ in range(words):
            bench.answer()
            bench.wait(2)

    type_at_a_persons_pace(9)
    expect(bench.saved).to_have_text("9 to send")
    type_at_a_persons_pace(1)
    assert len(bench.answers()) == 10
    type_at_a_persons_pace(2)
    bench.wait(LULL_SECONDS)
    assert len(bench.answers()) == 12
    type_at_a_persons_pace(1)
    page.evaluate(HIDE)
    assert len(bench.answers()) == 13
    assert [(len(body["replies"]), body["want"]) for body in sent] == [(10, 10), (2, 0), (1, 0)]


@chromium_only
@pytest.mark.privacy
def test_confidential_answers_wait_for_their_batch_only_while_access_lasts(make_bench):
    bench = make_bench([f"word{number}" for number in range(60)])
    page, signature = bench.page, sign_nda(bench.worker)
    bench.job.dataset.privacy = Privacy.CONFIDENTIAL
    bench.job.dataset.save()
    WorkerRecord.objects.create(job=bench.job, worker=bench.worker, answers=WINDOW)
    bench.stop_clock().open()

    def answer_and_await_the_check():
        bench.answer()
        return bench.reply_after(CONFIDENTIAL_WATCH_SECONDS).json()

    assert len(answer_and_await_the_check()["held"]) == 19
    assert not bench.job.answers.exists()
    expect(bench.saved).to_have_text("1 to send")

    signature.delete()
    assert answer_and_await_the_check()["held"] == []
    page.clock.resume()
    bench.reaches("barred")
    expect(page.locator("img[src^='data:']")).to_have_count(0)
    assert len(bench.answers()) == 2


@pytest.mark.privacy
def test_signing_out_sends_what_waits_and_leaves_no_text_in_the_browser(make_bench):
    bench = make_bench().open()
    bench.page.evaluate(STOP_SENDING)
    typed = bench.answer()
    bench.keyboard.type("Half")
    bench.page.goto(reverse("people:account"))
    assert "Half" in bench.storage()

    bench.page.get_by_role("button", name="Sign out").click()

    expect(bench.page.get_by_label("E-mail address")).to_be_visible()
    assert (bench.storage(), bench.job.answers.get().text) == ("{}", typed)
