"""The manager's pages in a real browser."""

from decimal import Decimal

from playwright.sync_api import expect

from dropturk.accounts.models import Role
from dropturk.datasets.models import Label
from dropturk.demo.history import add_history
from dropturk.jobs.models import Answer, Job, Task
from dropturk.jobs.upkeep import keep_up
from dropturk.web.review.queue import BATCH
from tests.factories import make_dataset, make_page, make_pool, make_user
from tests.jobs.crew import answer, start, words
from tests.web.managing import disputed_job, url


def open_queue(server, open_page, count):
    manager = make_user(Role.MANAGER)
    job, _ = disputed_job(make_dataset(manager), ["zzzzzzzz"] * count, ("Tota1", "Total"))
    tasks = list(job.tasks.order_by("pk"))
    page = open_page(server, manager)
    page.goto(url("review:queue", job))
    expect(page.get_by_role("combobox")).to_be_focused()
    return page, tasks


def outcome(task):
    return Label.objects.filter(crop=task.crop_id).values_list("text", "flag").first()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_disputes_are_decided_by_keyboard_alone(server, open_page):
    page, (picked, typed, flagged, skipped, again, turned) = open_queue(server, open_page, 6)
    corner = turned.crop.quad[0]

    press(page, "ArrowDown", "Enter")
    page.keyboard.type("0012\n")
    press(page, "Control+3", "Control+k", "Control+Enter", "Control+o")
    page.keyboard.type("upright\n")

    expect(page.get_by_role("link", name="Go through them again")).to_be_focused()
    turned.crop.refresh_from_db()
    assert [outcome(task) for task in (picked, typed, flagged, skipped, turned)] == [
        ("Total", ""),
        ("0012", ""),
        ("", "unreadable"),
        None,
        ("upright", ""),
    ]
    assert turned.crop.quad[0] != corner
    assert Task.objects.get(pk=again.pk).state == Task.State.OPEN


def test_going_back_changes_a_decision_and_turns_the_crop_once(server, open_page):
    page, (first, _) = open_queue(server, open_page, 2)
    quad = first.crop.quad

    press(page, "Control+o")
    page.keyboard.type("slip\n")
    press(page, "Control+z")
    expect(page.get_by_role("combobox")).to_have_value("slip")
    page.keyboard.type("meant\n")
    press(page, "Enter")

    expect(page.get_by_text("Nothing to decide")).to_be_visible()
    first.crop.refresh_from_db()
    assert outcome(first) == ("meant", "")
    assert first.crop.quad == quad[-1:] + quad[:-1]


def test_a_decision_that_was_not_saved_comes_back_as_it_was_typed(server, open_page):
    page, [task] = open_queue(server, open_page, 1)

    page.context.set_offline(True)
    page.keyboard.type("kept\n")
    expect(page.get_by_text("Not saved. The server could not be reached.")).to_be_visible()
    page.context.set_offline(False)
    press(page, "Enter")

    expect(page.get_by_text("Nothing to decide")).to_be_visible()
    assert outcome(task) == ("kept", "")


def test_the_next_batch_follows_by_itself(server, open_page):
    page, tasks = open_queue(server, open_page, BATCH + 1)

    press(page, *["Enter"] * BATCH)

    expect(page.locator(".dispute")).to_have_count(1)
    expect(page.get_by_role("combobox")).to_be_focused()
    assert [bool(outcome(task)) for task in tasks] == [True] * BATCH + [False]


def test_a_new_job_fills_in_by_itself_as_answers_arrive(server, open_page, check_page):
    manager, worker = make_user(Role.MANAGER), make_user(Role.ANNOTATOR)
    dataset, pool = make_dataset(manager), make_pool(worker)
    make_page(dataset)
    page = open_page(server, manager)
    page.goto(url("jobs:new", dataset))

    page.get_by_label("Only me").check()
    expect(page.get_by_label("Target accuracy (%)")).to_be_hidden()
    page.locator(f"[name=workforce][value='{pool.pk}']").check()
    page.get_by_label("A fixed number").check()
    page.get_by_label("Answers for each word").fill("0")
    page.get_by_role("button", name="Start the job").click()
    expect(page.locator("[aria-invalid=true]")).to_be_focused()
    page.get_by_label("Answers for each word").fill("1")
    check_page(page, "new-job")
    page.get_by_role("button", name="Start the job").click()
    expect(page.get_by_text("No answers yet")).to_be_visible()
    answer(worker, Job.objects.get(dataset=dataset), count=2, milliseconds=2000)

    expect(page.get_by_text("2 of 2 words done")).to_be_visible()
    expect(page.locator("#lede")).to_contain_text("Finished")
    expect(page.get_by_role("button", name="Pause", exact=True)).to_be_hidden()
    expect(page.locator("data-chart canvas").first).to_be_visible()


def test_every_page_is_accessible_when_full(server, open_page, check_page):
    manager = make_user(Role.MANAGER)
    dataset = make_dataset(manager)
    make_page(dataset, words(300))
    job, _ = start(dataset, pool=make_pool(pay_per_answer=Decimal("0.02")), budget=20)
    add_history(job, dict(job.tasks.values_list("crop", "crop__reading")))
    mistake = Answer.objects.mistakes().filter(job=job, task__state=Task.State.DONE).first()
    page = open_page(server, manager)

    for name, *rows in [
        ("jobs:overview",),
        ("jobs:detail", job),
        ("workers:list",),
        ("workers:detail", mistake.worker),
        ("review:queue", job),
        ("review:gold", job),
        ("review:search", dataset),
        ("review:label", mistake.task.crop),
    ]:
        assert page.goto(url(name, *rows)).ok
        check_page(page, name.replace(":", "-"))


def test_a_job_is_handed_over_ended_and_archived(server, open_page, check_page):
    manager, pool = make_user(Role.MANAGER), make_pool(make_user(Role.ANNOTATOR))
    job, _ = disputed_job(make_dataset(manager), words(3))
    page, questions = open_page(server, manager), []
    page.on("dialog", lambda dialog: (questions.append(dialog.message), dialog.accept()))

    page.goto(url("jobs:settings", job))
    check_page(page, "job-settings")
    expect(page.get_by_role("button", name="Delete the job")).to_have_count(0)
    page.get_by_label("Pool").select_option(pool.name)
    page.get_by_role("button", name="Hand it over").click()
    expect(page.get_by_text(f"{pool} works on this job now.")).to_be_visible()

    page.goto(url("jobs:settings", job))
    page.get_by_role("button", name="End the job").click()
    expect(page.get_by_text("The job has ended, which freed 3 words.")).to_be_visible()
    assert "free 3 words" in questions[0]
    check_page(page, "job-ended")

    page.goto(url("jobs:settings", job))
    page.get_by_role("button", name="Archive").click()
    expect(page.get_by_text("The job is now archived.")).to_be_visible()
    expect(page.get_by_role("link", name=job.name)).to_have_count(0)
    page.get_by_role("link", name="Archived jobs").click()
    expect(page.get_by_role("link", name=job.name)).to_be_visible()


def test_a_word_that_is_rotated_on_its_page_is_asked_again(server, open_page, check_page):
    manager = make_user(Role.MANAGER)
    crop = make_page(dataset := make_dataset(manager), ["Total"]).crops.get()
    job, (worker,) = start(dataset, 1, overlap=1)
    answer(worker, job)
    first, second = (open_page(server, manager) for _ in range(2))
    for page in first, second:
        page.goto(url("review:label", crop))

    for page in first, second:
        page.get_by_label("Text", exact=False).first.fill("")
        page.get_by_label("Or a flag").select_option("Misoriented")
        page.get_by_label("Turn").select_option("Half a turn")
        page.get_by_role("button", name="Save as reviewed").click()
        expect(page.get_by_text(f"It is asked again in {job.name}.")).to_be_visible()
    crop.refresh_from_db()
    assert crop.rotation == 180
    check_page(second, "label-rotated")

    second.on("dialog", lambda dialog: dialog.accept())
    second.get_by_role("button", name="Take back the review").click()
    expect(second.get_by_text("The crop is as it was before.")).to_be_visible()
    assert Label.objects.get(crop=crop).text == "Total"


def test_disputes_on_which_most_agree_are_accepted_at_once(server, open_page, check_page):
    manager = make_user(Role.MANAGER)
    make_page(dataset := make_dataset(manager), words(3))
    job, workers = start(dataset, overlap=3)
    for worker in workers:
        answer(worker, job, count=3 if worker != workers[2] else 1)
    page = open_page(server, manager)
    page.on("dialog", lambda dialog: dialog.accept())

    page.goto(url("workers:detail", workers[2]))
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_text("fewer people than that can work")).to_be_visible()
    keep_up(Job.objects.get(pk=job.pk))
    page.goto(url("review:queue", job))
    check_page(page, "disputes")
    page.get_by_role("button", name="Accept all where most agree").click()
    expect(page.get_by_text("Accepted the majority in 3 disputes.")).to_be_visible()
