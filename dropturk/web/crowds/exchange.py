"""The workbench's request, for a worker who is here for one batch and is never kept waiting."""

from typing import Any

from msgspec.structs import replace

from dropturk.jobs.dispatch import Supply
from dropturk.marketplaces import visits
from dropturk.marketplaces.models import Visit
from dropturk.web.workbench import protocol

WITHDRAWN = "This work has been withdrawn. Go back to hand in what you have done."


def exchange(visit: Visit, asked: protocol.Sync) -> dict[str, Any]:
    campaign = visit.campaign
    receipts = visits.take_answers(visit, asked.replies)
    is_live = visits.is_open(visit) and not campaign.is_over
    if is_live:
        room = visits.room_in(visit, len(asked.renew) + len(asked.resume))
        rest = replace(asked, replies=[], want=min(asked.want, room))
    else:
        rest = protocol.Sync(release=asked.release)
    answer = protocol.exchange(visit.worker, campaign.job, rest)
    answer["receipts"] = receipts
    if standing := answer.get("standing"):
        # Their count of answers runs on from earlier batches. This batch ends when it gets here.
        standing["goal"] = standing["answers"] + campaign.size - visit.answers
    visits.count_shown(visit, len(answer["items"]), len(rest.skip))

    if campaign.must_withdraw:
        visits.finish(visit, ran_dry=True)
        return answer | {"supply": Supply.BARRED, "message": WITHDRAWN}
    supply = answer.get("supply")
    if not asked.want or supply == Supply.MORE:
        return answer
    is_in_hand = asked.renew or rest.resume
    if is_in_hand or (supply == Supply.HELD and visits.has_tasks_elsewhere(visit)):
        return answer | {"supply": Supply.HELD, "message": ""}
    was_paused = supply == Supply.PAUSED and visits.is_worker_paused(visit)
    visits.finish(visit, ran_dry=(supply is not None and not was_paused) or campaign.is_over)
    return answer | {"supply": Supply.FINISHED, "message": ""}
