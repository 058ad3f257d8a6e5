import pytest

from dropturk.accounts.models import Signature
from dropturk.accounts.privacy import Privacy
from dropturk.audit.models import Event
from dropturk.base.errors import Refused
from dropturk.datasets.models import Origin
from dropturk.jobs.actions import end_job, guidelines, review
from dropturk.jobs.models import JobExample
from dropturk.jobs.reports.own_work import own_mistakes
from dropturk.questions import actions
from dropturk.questions.models import Question
from dropturk.workflows.retention import withdraw_document
from tests.access.world import SECRET, secrets_in
from tests.factories import give_label, make_dataset, make_page, sign_nda
from tests.jobs.crew import answer, assert_consistent, label_of, record_of, take
from tests.jobs.kinds.helpers import start_job


@pytest.fixture
def job(client, manager, annotator):
    dataset = make_dataset(manager, privacy=Privacy.CONFIDENTIAL)
    make_page(dataset, [SECRET] * 3)
    sign_nda(annotator)
    client.force_login(annotator)
    return start_job(dataset, annotator)


def sync(client, job, **request):
    return client.post(f"/work/{job.pk}/sync", request, "application/json")


def asked(worker, job):
    actions.ask(worker, job, take(worker, job)[0].pk, f"Is it {SECRET}?")
    return Question.objects.latest("pk")


def mistaken(worker, job):
    [lease] = answer(worker, job, "Mine")
    review.correct(job.owner, lease.task.crop, SECRET)
    return lease.answers.get()


def test_a_question_that_is_sent_twice_is_stored_once(client, annotator, job):
    question = {"lease": str(take(annotator, job)[0].pk), "text": "Dots\x00 too?" + "?" * 600}
    for _ in range(2):
        assert sync(client, job, questions=[question]).status_code == 200
    assert Question.objects.get().text.startswith("Dots too?")


def test_a_question_on_a_page_is_about_the_nearest_word(dataset, annotator):
    cash = make_page(dataset, ["Total", "Cash"]).crops.get(reading="Cash")
    job = start_job(dataset, annotator, kind="page")
    actions.ask(annotator, job, take(annotator, job)[0].pk, "?", [(x + 3, y) for x, y in cash.quad])
    assert Question.objects.get().crop == cash


def test_a_question_is_answered_once(manager, annotator, job):
    question = asked(annotator, job)
    actions.answer_question(manager, question, "Yes")
    with pytest.raises(Refused, match="already"):
        actions.answer_question(manager, question, "No")


def test_gold_cannot_become_an_example(manager, annotator, job):
    question = asked(annotator, job)
    give_label(question.crop, SECRET, is_gold=True)
    with pytest.raises(Refused, match="gold"):
        actions.answer_question(manager, question, "Yes", as_example=True)
    assert Question.objects.waiting().exists()


@pytest.mark.privacy
@pytest.mark.parametrize("cut", ["nda", "pool", "withdrawal"])
def test_questions_examples_and_mistakes_go_with_access(client, manager, annotator, job, cut):
    actions.answer_question(manager, asked(annotator, job), f"It is {SECRET}", as_example=True)
    guidelines.revise_instructions(manager, job, f"Mind {SECRET}")
    mistake = mistaken(annotator, job)

    def pages():
        return [client.get("/my-work/"), sync(client, job, renew=[], want=1, guidelines=0)]

    sightings = Event.objects.sightings().filter(actor=annotator)
    before = sightings.get().last_at
    assert secrets_in(client.get("/my-work/").content)
    assert sightings.get().last_at > before
    assert SECRET in pages()[1].json()["guidelines"]["html"]

    if cut == "withdrawal":
        withdraw_document(manager, job.dataset.documents.get())
        guidelines.revise_instructions(manager, job, "")
        assert not Question.objects.exists()
        assert not JobExample.objects.exists()
    else:
        Signature.objects.all().delete() if cut == "nda" else job.pool.members.clear()
        with pytest.raises(Refused):
            actions.contest(annotator, mistake)
    assert [secrets_in(page.content) for page in pages()] == [set(), set()]


@pytest.mark.parametrize("is_upheld", [True, False])
def test_a_contested_mistake_is_credited_by_the_reviewers_decision(
    manager, annotator, job, is_upheld
):
    mistake = mistaken(annotator, job)
    question = actions.contest(annotator, mistake)
    assert actions.contest(annotator, mistake) == question

    actions.decide_contest(manager, question, is_upheld)

    assert label_of(question.crop).text == ("Mine" if is_upheld else SECRET)
    assert (question.is_upheld, record_of(annotator, job).right) == (is_upheld, float(is_upheld))
    assert not Question.objects.waiting().exists()
    assert_consistent(job)


def test_a_correction_made_elsewhere_ends_a_contest(manager, annotator, job):
    question = actions.contest(annotator, mistaken(annotator, job))
    review.correct(manager, question.crop, "Mine")
    assert not Question.objects.waiting().exists()


def test_a_mistake_on_gold_is_shown_only_once_the_gold_is_out_of_use(manager, annotator, job):
    mistake = mistaken(annotator, job)
    give_label(mistake.task.crop, SECRET, origin=Origin.REVIEWED, is_gold=True)
    assert own_mistakes(annotator) == ([], 1)
    end_job(manager, job)
    assert [shown.answer for shown in own_mistakes(annotator).shown] == [mistake]
