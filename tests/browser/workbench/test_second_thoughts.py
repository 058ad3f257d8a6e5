"""Leaving, coming back and slipping: no work is lost, and nothing is falsely called saved."""

from datetime import timedelta

import pytest
from django.contrib.auth.hashers import PBKDF2PasswordHasher
from django.contrib.sessions.models import Session
from django.urls import reverse
from django.utils import timezone
from playwright.sync_api import expect

from dropturk.accounts.models import Role, User
from dropturk.accounts.privacy import Privacy
from dropturk.datasets.models import Label, Origin
from dropturk.jobs.actions import pause_job, pause_worker, resume_job
from dropturk.jobs.answers import submit
from dropturk.jobs.dispatch import lease
from dropturk.jobs.kinds.protocol import Reply
from dropturk.jobs.models import Lease
from dropturk.web.workbench.screen import CONFIDENTIAL_WATCH_SECONDS, HEARTBEAT_SECONDS
from tests.factories import give_label, make_user, sign_nda
from tests.jobs.crew import words

PASSWORD = "a long pass phrase"
PAGE = {"kind": "page", "shows_suggestion": True}


def sign_in(page, user):
    user.password = PBKDF2PasswordHasher().encode(PASSWORD, "salt", 1)
    user.save()
    page.get_by_label("E-mail address").fill(user.email)
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")


def labels_of(bench):
    labels = Label.objects.filter(crop__document__dataset=bench.job.dataset)
    return list(labels.order_by("crop__position").values_list("text", flat=True))


def shows_no_pictures(bench):
    expect(bench.page.locator("img[src^='data:']")).to_have_count(0)


@pytest.mark.privacy
def test_a_half_done_page_outlasts_the_sign_in_for_its_own_account_only(make_bench):
    bench, other = make_bench([*words(40), "Untouched"], **PAGE).open(), make_user(Role.ANNOTATOR)
    page = bench.page
    for _ in range(40):
        page.keyboard.insert_text("fixed")
        bench.press("Tab")
    Session.objects.all().delete()
    page.evaluate("dispatchEvent(new Event('focus'))")
    bench.reaches("locked")
    shows_no_pictures(bench)
    assert "Untouched" not in bench.storage() + page.content()

    bench.job.pool.members.add(other)
    page.get_by_role("link", name="Sign in").click()
    bench.job.slots.update(free_at=timezone.now())
    sign_in(page, other)
    expect(page.locator("#transcript")).to_contain_text("word0")
    assert "fixed" not in page.content()
    Session.objects.all().delete()
    page.reload()
    bench.job.slots.update(free_at=timezone.now())
    sign_in(page, bench.worker)

    expect(bench.field).to_have_value("Untouched")
    bench.press("Control+Enter")
    bench.reaches("finished")
    assert labels_of(bench) == [*["fixed"] * 40, "Untouched"]


def test_a_practice_round_is_there_again_after_the_browser_quit(make_bench):
    def add_gold(page):
        for crop in page.crops.filter(reading__in=["Total", "Cash"]):
            give_label(crop, crop.reading, origin=Origin.REVIEWED, is_gold=True)

    bench = make_bench(prepare=add_gold, job={"qualification": 2})
    assert len(lease(bench.worker, bench.job, 20).items) == 2  # What the browser held as it quit.
    bench.page.goto("/work/")
    bench.page.get_by_role("link", name="Start Receipts").click()
    bench.reaches("working")

    bench.answer()
    expect(bench.page.locator("#notes .success")).to_have_text("✓ Right.")
    bench.answer(bench.word.upper())
    expect(bench.page.locator("#notes .error")).to_contain_text("Capitals count.")
    expect(bench.page.locator("#rest")).to_contain_text("a manager can let you take it again")


def test_skipping_a_half_done_page_asks_first(make_bench):
    bench = make_bench(**PAGE).open()
    bench.keyboard.type("Sum")
    bench.press("Control+k")
    expect(bench.page.get_by_role("dialog")).to_contain_text("lose your work")
    bench.press("Enter")
    expect(bench.field).to_have_value("Sum")

    bench.press("Control+k")
    bench.page.get_by_role("button", name="Skip it").click()
    bench.reaches("finished")


def test_the_time_on_a_page_is_paid_across_a_reload(make_bench):
    bench = make_bench(["Total"], **PAGE)
    bench.stop_clock().open().keyboard.type("Sum")
    bench.reply_after(32)
    Lease.objects.filter(worker=bench.worker).update(leased_at=timezone.now() - timedelta(hours=1))
    bench.open().press("Control+Enter")
    bench.wait(0)
    bench.reaches("finished")
    assert bench.job.answers.get().milliseconds == pytest.approx(32_000, abs=10)


@pytest.mark.parametrize(("kind", "save"), [("transcribe", "Enter"), ("verify", "Control+Enter")])
def test_a_rotation_survives_a_reload(make_bench, kind, save):
    doubt = lambda page: page.crops.update(confidence=0.5)  # noqa: E731
    bench = make_bench(["Total"], kind=kind, shows_suggestion=True, prepare=doubt).open()
    bench.press("Control+o")
    assert "Total" not in bench.storage()
    bench.open().press(save)
    assert bench.answers("text", "detail") == [("Total", {"turn": 90})]


@pytest.mark.parametrize(
    ("kind", "button", "count"), [("transcribe", "Blank", 1), ("verify", "Save", 12)]
)
def test_a_double_click_gives_one_answer(make_bench, kind, button, count):
    bench = make_bench(words(30), kind=kind).open()
    bench.page.get_by_role("button", name=button).dblclick()
    assert len(bench.answers()) == count


def test_a_page_that_someone_else_finished_is_not_called_saved(make_bench):
    bench, other = make_bench(["Total"], **PAGE).open(), make_user(Role.ANNOTATOR)
    bench.job.pool.members.add(other)
    bench.job.slots.update(free_at=timezone.now())
    [item] = lease(other, bench.job, 1).items
    submit(other, bench.job, [Reply(item["lease"], detail={"words": item["words"]})])

    bench.page.evaluate("dispatchEvent(new Event('focus'))")
    expect(bench.page.locator("#lost")).to_contain_text("no longer reserved for you")
    bench.keyboard.type("Sum")
    bench.press("Control+Enter")

    expect(bench.page.get_by_role("log")).to_contain_text("finished by someone else first")
    expect(bench.saved).to_have_text("1 not used")


def test_typing_over_a_reviewed_word_is_stopped_or_else_reported(make_bench):
    def review(page):
        give_label(page.crops.get(reading="Total"), "Total", origin=Origin.REVIEWED)

    bench = make_bench(["Total", "Cash"], prepare=review, **PAGE).open()
    bench.keyboard.type("Sum")
    expect(bench.remark).to_contain_text("A reviewer has settled this word")
    expect(bench.field).to_have_value("Total")

    cash = bench.job.tasks.get().page.crops.get(reading="Cash")
    give_label(cash, "Cash", origin=Origin.REVIEWED)
    bench.press("Tab")
    bench.keyboard.type("Card")
    bench.press("Control+Enter")
    expect(bench.page.get_by_role("log")).to_contain_text("but for 1 of its words")


def test_a_newcomers_first_sheet_has_few_planted_readings_and_cannot_pause_them(make_bench):
    bench = make_bench(words(60), kind="verify", job={"pauses_workers": True}).open()
    bench.press("Control+Enter")
    assert len(bench.answers()) == 12
    assert bench.job.answers.filter(lease__is_planted=True).count() <= 4
    assert not bench.job.worker_records.get().is_paused


def test_a_reading_with_an_unread_character_is_neither_suggested_nor_accepted(make_bench):
    bench = make_bench(["Stra\ufffde"], kind="verify").open()
    expect(bench.page.get_by_role("textbox")).to_have_value("")
    bench.keyboard.insert_text("Stra\ufffde")
    bench.press("Control+Enter")
    expect(bench.remark).to_contain_text("could not be read")
    assert bench.answers() == []


@pytest.mark.parametrize("state", ["paused", "held"])
def test_a_waiting_page_carries_on_by_itself_however_long_it_waits(make_bench, state):
    bench, other = make_bench(["Total"]), make_user(Role.ANNOTATOR)
    job = bench.job
    job.pool.members.add(other)
    pause_job(job.owner, job) if state == "paused" else lease(other, job, 1)
    bench.stop_clock().open(state).reply_after(600)

    resume_job(job.owner, job)
    job.slots.update(free_at=timezone.now())
    bench.wait(HEARTBEAT_SECONDS)
    bench.reaches("working")


def test_going_back_in_classify_shows_the_earlier_answer_and_enter_keeps_it(make_bench):
    bench = make_bench(kind="classify").open()
    bench.press("4", "ArrowUp")
    expect(bench.remark).to_contain_text("You answered “Blank”")
    expect(bench.page.get_by_role("button", pressed=True)).to_contain_text("Blank")
    bench.press("Enter")
    assert bench.answers("flag") == [("blank",)]

    bench.press("ArrowUp", "0")
    assert bench.answers("flag", "revision") == [("", 1), ("blank", 0)]


def test_home_and_work_promise_only_what_is_there(make_bench):
    bench, late = make_bench(["Total"]).open(), make_user(Role.ANNOTATOR)
    job, page = bench.job, bench.page
    bench.press("Control+k")
    bench.reaches("finished")
    job.pool.members.add(late)
    Session.objects.all().delete()
    page.goto("/work/")
    sign_in(page, late)
    expect(page.get_by_text("1 word left in the job.")).to_be_visible()
    page.goto("/")
    expect(page.get_by_text("Words are waiting")).to_be_visible()

    pause_worker(job.owner, job.worker_records.create(worker=late))
    page.reload()
    expect(page.get_by_text("0 open jobs")).to_be_visible()
    expect(page.get_by_text("Words are waiting")).to_be_hidden()


@pytest.mark.privacy
def test_confidential_words_leave_the_screen_when_the_account_is_switched_off(make_bench):
    bench = make_bench(shows_context=True)
    sign_nda(bench.worker)
    bench.job.dataset.privacy = Privacy.CONFIDENTIAL
    bench.job.dataset.save()
    bench.stop_clock().open().answer()
    bench.reply_after(1)

    User.objects.filter(pk=bench.worker.pk).update(is_active=False)
    bench.wait(CONFIDENTIAL_WATCH_SECONDS)

    bench.reaches("locked")
    shows_no_pictures(bench)
    bench.press("ArrowUp")
    shows_no_pictures(bench)


@pytest.mark.privacy
def test_signing_out_in_another_tab_clears_the_workbench_at_once(make_bench):
    bench = make_bench().open()
    bench.keyboard.type("Half")
    bench.page.route("**/sync", lambda route: route.abort())
    other = bench.another_tab().page
    other.goto(reverse("people:account"))
    other.get_by_role("button", name="Sign out").click()
    other.wait_for_url(f"**{reverse('account_login')}")

    shows_no_pictures(bench)
    assert "Half" not in bench.storage()
    expect(bench.field).to_have_value("")
