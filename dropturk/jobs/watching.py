"""Keeping an eye on workers, and pausing those whose answers do harm."""

from itertools import takewhile
from typing import Any, NamedTuple

from django.db.models import Exists, F, OuterRef, QuerySet
from rapidfuzz.distance import Levenshtein

from dropturk.accounts.models import User
from dropturk.audit.actions import record
from dropturk.base.prepared import prepared
from dropturk.datasets.models import Flag
from dropturk.jobs.actions import require_manager_of
from dropturk.jobs.ballots import MODEL_BORNE_OUT
from dropturk.jobs.books import Books, open_books, standings_of
from dropturk.jobs.models import Alert, Answer, Job, Lease, Place, Standing
from dropturk.jobs.models.answers import LONG_AGO, TURN
from dropturk.jobs.settling import settle
from dropturk.quality.tallies import Tally
from dropturk.quality.workers import WINDOW, Observation, concern, is_rushed, is_unlike

PASS_MARK = 0.8
SHOW_ACCURACY_EVERY = 25
REWEIGH_AT_A_TIME = 300
REASONS = {
    Alert.Kind.JUNK: "most of their latest answers are wrong",
    Alert.Kind.FLAGGING: "they flag nearly everything",
    Alert.Kind.RUBBER_STAMPING: "they accept suggestions that were made wrong on purpose",
    Alert.Kind.SPEED: "they answer faster than anyone can read",
    Alert.Kind.QUALIFICATION: "they did not pass the qualification round",
}


def own_figures(worker: User, job: Job) -> tuple[int, float | None]:
    """The count and accuracy that a worker is shown."""
    (standing,) = standings_of(job, [worker.pk]) or [Standing()]
    return standing.answers, standing.shown_accuracy


def watch(books: Books, standing: Standing, arrived: int) -> None:
    """Look over a worker's latest answers, now that some more have `arrived`."""
    if standing.is_paused:
        return
    if not standing.is_qualified:
        if standing.answers >= books.job.qualification:
            end_qualification(books, standing)
        return
    latest = _latest(books, standing)
    checked = [answer.credit for answer in latest if answer.credit is not None]
    standing.recent_accuracy = Tally(sum(checked), len(checked)).share
    standing.failed_lately = _failures(latest)
    if standing.answers % SHOW_ACCURACY_EVERY < arrived:
        standing.shown_accuracy = standing.accuracy

    job, everyone = books.job, books.progress
    peers = Tally(everyone.right - standing.right, everyone.judged - standing.judged)
    if job.pool_id and (reason := concern(latest, peers.estimate(prior=0.9, weight=20))):
        kind = Alert.Kind(reason)
        if job.pauses_workers and standing.worker_id != job.owner_id:
            _pause(books, standing, kind, User.objects.operator())
        else:
            books.alert(
                kind, f"Look at this worker: {REASONS[kind]}.", worker_id=standing.worker_id
            )


def end_qualification(books: Books, standing: Standing) -> None:
    if standing.gold_right < PASS_MARK * standing.gold_asked:
        _pause(books, standing, Alert.Kind.QUALIFICATION, User.objects.operator())
    else:
        standing.is_qualified = True
        standing.save(update_fields=["is_qualified"])


def pause_worker(actor: User, standing: Standing) -> None:
    require_manager_of(actor, standing.job)
    with open_books(standing.job) as books:
        books.load([standing.worker_id])
        if not (fresh := books.standings[standing.worker_id]).is_paused:
            _pause(books, fresh, Alert.Kind.BY_HAND, actor)


def resume_worker(actor: User, standing: Standing) -> None:
    """Undo a pause. Their answers vote again, and what they did before is not held against them."""
    require_manager_of(actor, standing.job)
    with open_books(standing.job) as books:
        books.load([standing.worker_id])
        if not (standing := books.standings[standing.worker_id]).is_paused:
            return
        standing.paused_at, standing.pause_reason, standing.is_qualified = None, "", True
        standing.excused_to = _newest_answer(standing)
        standing.save(update_fields=["paused_at", "pause_reason", "is_qualified", "excused_to"])
        books.job.alerts.filter(worker=standing.worker_id, closed_at=None).update(
            closed_at=books.now
        )
        record(actor, "resumed", standing.worker, job=books.job.pk)
        reweigh(books, standing, below=standing.excused_to + 1)


def reweigh(books: Books, standing: Standing, below: int) -> None:
    """Settle again the tasks a worker answered, newest first. Upkeep finishes a long record."""
    answers = _answers_of(standing.worker_id, standing.job_id).filter(
        turn__lt=below, place__isnull=False
    )
    rows = list(answers.values_list("pk", "task")[:REWEIGH_AT_A_TIME])
    settle(books, [task for _, task in rows])
    standing.reweigh_below = rows[-1][0] if len(rows) == REWEIGH_AT_A_TIME else None
    standing.save(update_fields=["reweigh_below"])


def _pause(books: Books, standing: Standing, reason: Alert.Kind, actor: User) -> None:
    standing.paused_at, standing.pause_reason = books.now, reason
    standing.save(update_fields=["paused_at", "pause_reason"])
    theirs = Lease.objects.filter(pk=OuterRef("holder"), worker=standing.worker_id)
    Place.objects.held(books.job, books.now).filter(Exists(theirs)).update(free_at=LONG_AGO)
    if reason in REASONS:
        message = f"Paused after {standing.answers:,} answers: {REASONS[reason]}."
        books.alert(reason, message, worker_id=standing.worker_id)
    record(actor, "paused", standing.worker, job=books.job.pk, reason=reason)
    reweigh(books, standing, below=_newest_answer(standing) + 1)


def _answers_of(worker: int, job: int) -> QuerySet[Any]:
    return Answer.objects.filter(worker=worker, job=job).alias(turn=TURN).order_by("-turn")


def _newest_answer(standing: Standing) -> int:
    answers = _answers_of(standing.worker_id, standing.job_id)
    return answers.values_list("pk", flat=True).first() or 0


@prepared
def _counted_since(worker: int, job: int, answer: int) -> QuerySet[Answer, Any]:
    answers = _answers_of(worker, job).filter(turn__gt=answer, place__isnull=False)
    rows = answers.annotate(
        suggestion=F("lease__suggestion"),
        is_planted=F("lease__is_planted"),
        read_as=F("task__crop__reading"),
        read_at=F("task__crop__confidence"),
    )
    return rows.values_list(*_Seen._fields)[:WINDOW]


def _latest(books: Books, standing: Standing) -> list[Observation]:
    rows = _counted_since(standing.worker_id, standing.job_id, standing.excused_to)
    model = Tally(*map(sum, zip(*books.progress.bands.values(), strict=True)))
    trusts_model = model.right >= max(MODEL_BORNE_OUT, 0.6 * model.judged)
    return [_Seen(*row).observed(trusts_model) for row in rows]


class _Seen(NamedTuple):
    credit: float | None
    text: str
    flag: str
    milliseconds: int
    revision: int
    suggestion: str
    is_planted: bool
    read_as: str
    read_at: float

    def observed(self, trusts_model: bool) -> Observation:
        # Until another person has spoken, text nothing like a sure reading is taken to be wrong.
        is_wild = trusts_model and is_unlike(self.text, self.read_as, self.read_at)
        is_borne_out = self.credit is not None and self.credit > 0.97
        # A long run of foreign or turned words is ordinary, until someone reads them.
        is_excused = self.credit is None and self.flag in (Flag.NON_ENGLISH, Flag.MISORIENTED)
        typed = Levenshtein.distance(self.suggestion, self.text) if self.text else 0
        return Observation(
            credit=0.0 if is_wild and not is_borne_out else self.credit,
            gave_up=bool(self.flag) and not is_excused,
            planted=self.text == self.suggestion if self.is_planted else None,
            rushed=not self.revision and is_rushed(self.milliseconds, typed),
        )


def _failures(latest: list[Observation]) -> int:
    """Wrong answers beyond what an honest worker gets wrong, plus plants let stand.

    Those since the last one that they caught count three times.
    """
    checked = [answer.credit for answer in latest if answer.credit is not None]
    wrong = sum(credit < 0.5 for credit in checked)
    stood = [answer.planted for answer in latest if answer.planted is not None]
    return max(0, wrong - len(checked) // 4) + sum(stood) + 2 * sum(takewhile(bool, stood))
