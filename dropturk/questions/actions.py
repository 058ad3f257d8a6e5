import math
from typing import Any
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone

from dropturk.accounts.models import User
from dropturk.audit.actions import record
from dropturk.base.errors import Refused
from dropturk.base.text import UNSTORABLE
from dropturk.datasets.models import Crop, Flag, Label
from dropturk.jobs.actions import guidelines, review
from dropturk.jobs.models import Answer, Decision, Job, Lease, Task
from dropturk.jobs.outcomes import lock_outcomes
from dropturk.jobs.reports.own_work import own_mistakes
from dropturk.questions import audited
from dropturk.questions.models import MAX_TEXT, Question
from ocr_bridge.page import Quad


@transaction.atomic
def ask(worker: User, job: Job, lease: UUID, text: str, quad: Quad | None = None) -> None:
    """It refuses nothing, since the answers that travel with it must not be held up."""
    lock_outcomes(job.dataset_id)
    leases = Lease.objects.filter(pk=lease, worker=worker, task__job=job)
    if found := leases.select_related("task__crop").first():
        about: dict[str, Any] = {"job": job, "task": found.task, "crop": _word_at(found.task, quad)}
        text = _one_line(text)[:MAX_TEXT]
        Question.objects.get_or_create(**about, worker=worker, text=text, contested=None)


def _word_at(task: Task, quad: Quad | None) -> Crop | None:
    """On a page, the stored word nearest to the box, which the worker may have moved or drawn."""
    if task.crop or not quad:
        return task.crop
    words = Crop.objects.current().filter(page=task.page_id).only("quad")

    def distance(word: Crop) -> float:
        return sum(math.dist(a, b) for a, b in zip(word.quad or (), quad, strict=False))

    return min(words, key=distance, default=None)


@transaction.atomic
def contest(worker: User, answer: Answer, text: str = "") -> Question:
    """Send one of the mistakes that a worker is shown to a reviewer. Each can go once."""
    lock_outcomes(answer.job.dataset_id)
    if answer not in [mistake.answer for mistake in own_mistakes(worker).shown]:
        raise Refused("This is no longer among your mistakes.")
    about = {"job": answer.job, "task": answer.task, "crop": answer.task.crop}
    question, is_new = Question.objects.get_or_create(
        contested=answer, defaults=about | {"worker": worker, "text": _checked(text)}
    )
    if is_new:
        record(worker, audited.CONTESTED, answer, job=answer.job_id)
    return question


@transaction.atomic
def answer_question(actor: User, question: Question, reply: str, as_example: bool = False) -> None:
    if question.contested_id:
        raise Refused("This is a contested mistake. Say whether the worker or the label is right.")
    if not reply.strip():
        raise Refused("Write an answer first.")
    _close(actor, question, reply)
    if as_example:
        make_example(actor, question)


@transaction.atomic
def decide_contest(actor: User, question: Question, is_upheld: bool, reply: str = "") -> None:
    """Either way the word ends with a reviewed label, against which its answers are credited."""
    answer, crop = question.contested, question.crop
    if not (answer and crop):
        raise Refused("This is a question, not a contested mistake.")
    _close(actor, question, reply)
    label = Label.objects.filter(crop=crop).first()
    if is_upheld:
        review.correct(actor, crop, answer.text, answer.flag, answer.detail, answer.task.rotation)
    elif label and label.origin not in Decision.TRUSTED_ORIGINS:
        script = crop.script if label.flag == Flag.NON_ENGLISH else None
        review.correct(actor, crop, label.text, label.flag, {"script": script or None})
    answer.refresh_from_db(fields=["credit"])


def make_example(actor: User, question: Question) -> None:
    """Show the word, with the manager's answer, to everyone who works on the job."""
    if not (question.crop and question.reply):
        raise Refused("Only an answered question about one word can become an example.")
    guidelines.add_example(actor, question.job, question.crop, question.reply)


def _close(actor: User, question: Question, reply: str) -> None:
    lock_outcomes(question.job.dataset_id)
    own = Question.objects.visible_to(actor).filter(pk=question.pk)
    if not own.exists():
        raise PermissionDenied("You may not see this question's document.")
    if not own.waiting().exists():
        raise Refused("This has been dealt with already.")
    question.reply, question.replied_by = _checked(reply), actor
    question.replied_at = timezone.now()
    question.save(update_fields=["reply", "replied_by", "replied_at"])
    record(actor, audited.ANSWERED, question, job=question.job_id)


def _one_line(text: str) -> str:
    return " ".join(UNSTORABLE.sub(" ", text).split())


def _checked(text: str) -> str:
    if len(text := _one_line(text)) > MAX_TEXT:
        raise Refused(f"Write at most {MAX_TEXT} characters.")
    return text
