"""What a worker gets wrong."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from django.db.models import QuerySet
from rapidfuzz.distance import Levenshtein

from dropturk.accounts.models import User
from dropturk.datasets.models import Document, Label
from dropturk.jobs.models import Answer, Job

LATEST = 300
# A longer stretch of wrong characters is another word, not a confusion of two shapes.
LONGEST_CONFUSION = 2


class Mistake(NamedTuple):
    answer: Answer
    label: Label


class Confusion(NamedTuple):
    """Either side is empty where characters were left out or added."""

    right: str
    typed: str
    times: int


def latest_mistakes(viewer: User, worker: User, jobs: QuerySet[Job]) -> list[Mistake]:
    """Newest first, and only from documents that the viewer may see."""
    # The job is reached through the task, which keeps the database on the index of mistakes.
    answers = Answer.objects.mistakes().counted().filter(worker=worker, task__job__in=jobs)
    seen = answers.filter(
        task__crop__document__in=Document.objects.visible_to(viewer),
        task__crop__label__isnull=False,
    )
    # The task and the crop only lead to the label, and decoding them would be most of the work.
    needed = "text", "flag", "answered_at", "task__crop__document", "task__crop__label"
    latest = seen.select_related("task__crop__label").only(*needed).order_by("-pk")[:LATEST]
    pairs = [Mistake(answer, answer.task.crop.label) for answer in latest if answer.task.crop]
    return [m for m in pairs if (m.answer.text, m.answer.flag) != (m.label.text, m.label.flag)]


def confusions(mistakes: Iterable[Mistake]) -> list[Confusion]:
    """The commonest first."""
    pairs = Counter(pair for m in mistakes for pair in slips(m.label.text, m.answer.text))
    return [Confusion(*pair, times) for pair, times in pairs.most_common()]


def slips(right: str, typed: str) -> Iterator[tuple[str, str]]:
    """Each short stretch in which a near miss differs, such as ("m", "rn")."""
    if not right or not typed or Levenshtein.distance(right, typed) > max(1, len(right) // 2):
        return
    at_right = at_typed = 0
    for block in Levenshtein.opcodes(right, typed).as_matching_blocks():
        pair = right[at_right : block.a], typed[at_typed : block.b]
        if 0 < max(map(len, pair)) <= LONGEST_CONFUSION:
            yield pair
        at_right, at_typed = block.a + block.size, block.b + block.size
