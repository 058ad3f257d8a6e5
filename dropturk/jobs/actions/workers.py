"""What a manager does about one worker in a job."""

from decimal import Decimal

from dropturk.accounts.models import User
from dropturk.audit.actions import record as audit
from dropturk.base.errors import Refused
from dropturk.base.validators import require_valid
from dropturk.jobs import audited, queries
from dropturk.jobs.actions.jobs import require_manager_of, require_running
from dropturk.jobs.models import Alert, PayEntry, WorkerRecord
from dropturk.jobs.outcomes import pauses
from dropturk.jobs.outcomes.amounts import hour_of
from dropturk.jobs.outcomes.ledger import open_job

LARGEST_ADJUSTMENT = 1_000_000


def pause_worker(actor: User, record: WorkerRecord) -> None:
    require_manager_of(actor, record.job)
    with open_job(record.job) as ledger:
        fresh = ledger.record(record.job_id, record.worker_id)
        pauses.pause(ledger, fresh, Alert.Kind.BY_HAND, actor)


def resume_worker(actor: User, record: WorkerRecord) -> None:
    require_manager_of(actor, record.job)
    with open_job(record.job) as ledger:
        pauses.resume(ledger, ledger.record(record.job_id, record.worker_id), actor)


def allow_new_practice(actor: User, record: WorkerRecord) -> None:
    """Let someone who failed the practice round take another, on gold that is new to them."""
    require_manager_of(actor, record.job)
    with open_job(record.job) as ledger:
        job, fresh = ledger.job(record.job_id), ledger.record(record.job_id, record.worker_id)
        require_running(job)
        if not fresh.failed_practice:
            raise Refused("Only someone who has failed the practice round can retake it.")
        unmet = len(
            queries.unmet_gold(
                record.worker, job, ledger.now, most=job.qualification, is_outside=job.is_outside
            )
        )
        if unmet < job.qualification:
            raise Refused(
                f"A new round needs {job.qualification} gold labels that they have not met, and "
                f"there are {unmet}. Mark more labels as gold first."
            )
        pauses.restart_practice(ledger, fresh, actor)


def adjust_pay(
    actor: User, record: WorkerRecord, reason: str, amount: Decimal, note: str
) -> PayEntry:
    """Add a bonus or a correction. It counts towards the job's budget, as other pay does."""
    require_manager_of(actor, record.job)
    if record.worker == actor or record.worker.is_outside:
        raise Refused("You cannot adjust your own pay, nor that of someone from a crowd.")
    if reason not in PayEntry.ADJUSTMENTS or not note.strip():
        raise Refused("Say whether it is a bonus or a correction, and what it is for.")
    if not 0 < abs(amount) <= LARGEST_ADJUSTMENT or amount != round(amount, 2):
        raise Refused(f"Give an amount in whole cents, other than 0, up to {LARGEST_ADJUSTMENT:,}.")
    if reason == PayEntry.Reason.BONUS and amount < 0:
        raise Refused("A bonus cannot be negative. Make it a correction.")
    with open_job(record.job) as ledger:
        earned = round(ledger.record(record.job_id, record.worker_id).pay, 2)
        if earned + amount < 0:
            raise Refused(f"They have earned only {earned} in this job.")
        about = {"job": record.job, "worker": record.worker, "hour": hour_of(ledger.now)}
        entry = PayEntry(**about, reason=reason, pay=amount, note=" ".join(note.split()))
        require_valid(entry, "note")
        ledger.add_entry(entry)
        audit(actor, audited.ADJUSTED_PAY, record.worker, job=record.job_id, amount=str(amount))
    return entry
