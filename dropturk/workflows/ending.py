from django.db import transaction

from dropturk.accounts.models import User
from dropturk.jobs import actions
from dropturk.jobs.models import Job
from dropturk.marketplaces.actions import end_campaign


@transaction.atomic
def end_job(actor: User, job: Job) -> int:
    """End it, and take down any offer to a crowd. Says how many words that freed."""
    freed = actions.end_job(actor, job)
    for campaign in job.campaigns.live():
        end_campaign(actor, campaign)
    return freed
