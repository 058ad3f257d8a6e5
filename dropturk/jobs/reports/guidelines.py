"""A job's guidelines as one worker should see them, with what is new to that worker."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

from django.db.models import Count, Q, QuerySet
from rapidfuzz.distance import Indel

from dropturk.accounts.models import User
from dropturk.base.markdown import as_text
from dropturk.jobs.models import Answer, Guidelines, Hold, Job, JobExample

# Unchanged text is cut down to this many words on each side of a change.
CONTEXT_WORDS = 6


class Stretch(NamedTuple):
    change: Literal["equal", "insert", "delete"]
    text: str


class Version(NamedTuple):
    revision: Guidelines
    changes: list[Stretch]
    # How many counted answers were given under it.
    answers: int


@dataclass(frozen=True, slots=True)
class Briefing:
    instructions: str
    examples: list[JobExample]
    # The version that the worker last knew. For a newcomer, it is the current one.
    known_version: int
    changes: list[Stretch]

    @property
    def has_news(self) -> bool:
        return bool(self.changes) or any(e.version > self.known_version for e in self.examples)


def briefing_for(worker: User, job: Job, on_screen: int) -> Briefing:
    """Only for someone who may see all of the job. `on_screen` is 0 on a page just opened."""
    versions = Answer.objects.newest_first(worker.pk, job.pk).values_list("guidelines", flat=True)
    known = on_screen or versions.first() or job.guidelines_version
    instructions = job.instructions()
    changes = differences(job.instructions(known), instructions)
    return Briefing(instructions, list(examples_of(job)), known, changes)


def examples_of(job: Job) -> QuerySet[JobExample]:
    """Those that its workers see. A word that has since become gold would give its answer away."""
    examples = job.examples.filter(crop__document__is_withdrawn=False)
    hidden = Q(crop__label__is_gold=True)
    if job.is_outside:
        hidden |= Q(crop__in=Hold.objects.in_force().values("crop"))
    return examples.exclude(hidden).select_related("crop__image").order_by("pk")


def versions_of(job: Job) -> list[Version]:
    """Newest first."""
    answers = dict(job.answers.counted().values_list("guidelines").annotate(Count("pk")))
    first = Guidelines(
        version=1,
        instructions=job.template.instructions,
        author=job.owner,
        created_at=job.created_at,
    )
    revisions = [first, *job.revisions.select_related("author").order_by("version")]
    return [
        Version(new, differences(old.instructions, new.instructions), answers.get(new.version, 0))
        for old, new in pairwise([first, *revisions])
    ][::-1]


def differences(old: str, new: str) -> list[Stretch]:
    """Word by word. It is empty when only the spacing or the markup differs."""
    before, after = as_text(old).split(), as_text(new).split()
    if before == after:
        return []
    stretches = []
    for step in Indel.opcodes(before, after):
        if step.tag == "delete":
            stretches.append(Stretch("delete", " ".join(before[step.src_start : step.src_end])))
            continue
        words = after[step.dest_start : step.dest_end]
        if step.tag == "equal" and len(words) > 2 * CONTEXT_WORDS:
            words = [*words[:CONTEXT_WORDS], "…", *words[-CONTEXT_WORDS:]]
        stretches.append(Stretch("equal" if step.tag == "equal" else "insert", " ".join(words)))
    return stretches
