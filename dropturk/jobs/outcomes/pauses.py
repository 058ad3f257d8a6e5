"""Pausing workers and undoing it. A paused worker's answers are kept, but do not vote."""

from dropturk.accounts.models import User
from dropturk.audit.actions import record as audit
from dropturk.jobs import audited, queries
from dropturk.jobs.models import Alert, Answer, AnswerSlot, Job, WorkerRecord
from dropturk.jobs.models.answers import LONG_AGO
from dropturk.jobs.outcomes.ledger import Ledger, open_job
from dropturk.jobs.outcomes.settlement import recount
from dropturk.jobs.workers import monitoring

PASS_MARK = 0.8
REWEIGH_AT_A_TIME = 300
REASONS = {
    Alert.Kind.JUNK: "most of their latest answers are wrong",
    Alert.Kind.FLAGGING: "they flag nearly everything",
    Alert.Kind.RUBBER_STAMPING: "they accept suggestions that were made wrong on purpose",
    Alert.Kind.SPEED: "they answer faster than anyone can read",
    Alert.Kind.QUALIFICATION: "they did not pass the practice round",
}


def watch(ledger: Ledger, record: WorkerRecord) -> None:
    """Look over a worker's latest answers, now that some more have come."""
    job, totals = ledger.job(record.job_id), ledger.totals(record.job_id)
    if record.is_paused:
        return
    if not record.is_qualified:
        if record.practice_answers >= job.qualification:
            end_qualification(ledger, record)
        return
    latest = monitoring.observe(record, totals)
    record.recent_accuracy = monitoring.recent_accuracy(latest)
    record.failed_lately = monitoring.recent_failures(latest)
    if job.pool_id and (reason := monitoring.cause_for_pause(latest, record, totals)):
        if job.pauses_workers and record.worker_id != job.owner_id:
            pause(ledger, record, reason, User.objects.operator())
        elif reason not in queries.open_alerts_about(job.pk, record.worker_id):
            message = f"Look at this worker: {REASONS[reason]}."
            ledger.alert(job.pk, reason, message, worker_id=record.worker_id)


def end_qualification(ledger: Ledger, record: WorkerRecord) -> None:
    answers = Answer.objects.newest_first(record.worker_id, record.job_id)
    this_round = answers.filter(order__gt=record.excused_to, credit__isnull=False)
    marks = list(this_round.values_list("credit", flat=True))
    if sum(marks) < PASS_MARK * len(marks):
        pause(ledger, record, Alert.Kind.QUALIFICATION, User.objects.operator())
    else:
        record.is_qualified = True
        record.save(update_fields=["is_qualified"])


def pause(ledger: Ledger, record: WorkerRecord, reason: Alert.Kind, actor: User) -> None:
    if record.is_paused:
        return
    record.paused_at, record.pause_reason = ledger.now, reason
    record.save(update_fields=["paused_at", "pause_reason"])
    job = ledger.job(record.job_id)
    AnswerSlot.objects.held_by(record.worker_id, job, ledger.now).update(free_at=LONG_AGO)
    if reason in REASONS:
        message = f"Paused after {record.answers:,} answers: {REASONS[reason]}."
        ledger.alert(job.pk, reason, message, worker_id=record.worker_id)
    audit(actor, audited.PAUSED, record.worker, job=job.pk, reason=reason)
    _reweigh(ledger, record, below=_newest_answer(record) + 1)


def resume(ledger: Ledger, record: WorkerRecord, actor: User) -> None:
    """Their answers vote again, and what they did before is not held against them."""
    if not record.is_paused:
        return
    record.paused_at, record.pause_reason, record.is_qualified = None, "", True
    record.excused_to = _newest_answer(record)
    record.save(update_fields=["paused_at", "pause_reason", "is_qualified", "excused_to"])
    alerts = Alert.objects.filter(job=record.job_id, worker=record.worker_id, closed_at=None)
    alerts.update(closed_at=ledger.now)
    audit(actor, audited.RESUMED, record.worker, job=record.job_id)
    _reweigh(ledger, record, below=record.excused_to + 1)


def restart_practice(ledger: Ledger, record: WorkerRecord, actor: User) -> None:
    """Undo the pause, but have them pass a new practice round before any real work."""
    resume(ledger, record, actor)
    record.is_qualified, record.practice_from = False, record.answers
    record.save(update_fields=["is_qualified", "practice_from"])


def finish_reweighing(job: Job) -> None:
    """A pause, or its undoing, settles a long record only in part. This does the rest."""
    behind = job.worker_records.filter(reweigh_below__isnull=False)
    while behind.exists():
        with open_job(job) as ledger:
            for worker_id in behind.values_list("worker", flat=True):
                record = ledger.record(job.pk, worker_id)
                _reweigh(ledger, record, record.reweigh_below or 0)


def _reweigh(ledger: Ledger, record: WorkerRecord, below: int) -> None:
    """Count the votes again on some of the tasks that a worker answered, newest first."""
    answers = Answer.objects.counted().newest_first(record.worker_id, record.job_id)
    rows = list(answers.filter(order__lt=below).values_list("pk", "task")[:REWEIGH_AT_A_TIME])
    recount(ledger, [task for _, task in rows])
    record.reweigh_below = rows[-1][0] if len(rows) == REWEIGH_AT_A_TIME else None
    record.save(update_fields=["reweigh_below"])


def _newest_answer(record: WorkerRecord) -> int:
    answers = Answer.objects.newest_first(record.worker_id, record.job_id)
    return answers.values_list("pk", flat=True).first() or 0
