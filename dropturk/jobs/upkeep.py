"""What keeps a job moving between requests. Every step can be repeated or cut short."""

from dropturk.jobs.dispatch.stranding import reopen_stranded, review_stranded
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.models import Job
from dropturk.jobs.outcomes.gold import stock_gold
from dropturk.jobs.outcomes.ledger import open_job
from dropturk.jobs.outcomes.model_labels import let_some_pass, take_back_some
from dropturk.jobs.outcomes.pauses import finish_reweighing


def keep_up(job: Job) -> None:
    finish_reweighing(job)
    if job.lets_model_pass and KINDS[job.template.kind].gives_text:
        while take_back_some(job) or (not job.is_paused and let_some_pass(job)):
            pass
    reopen_stranded(job)
    review_stranded(job)


def restock(job: Job) -> None:
    """Top up the job's gold, as after some was withdrawn."""
    with open_job(job):
        stock_gold(job)
