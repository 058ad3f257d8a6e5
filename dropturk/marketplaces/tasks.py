from celery import shared_task

from dropturk.base.work import perform
from dropturk.marketplaces import actions, syncing
from dropturk.marketplaces.models import Campaign


@shared_task
def sync(campaign_id: int) -> None:
    perform(Campaign, campaign_id, syncing.sync)


@shared_task
def sync_all() -> None:
    for campaign in Campaign.objects.filter(is_settled=False):
        actions.nudge(campaign)


SCHEDULE = {sync_all: 30}
