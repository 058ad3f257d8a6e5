"""Prolific. A campaign is one study, whose places grow with the job; a submission is a batch."""

import re
import time
from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import cache
from http import HTTPStatus
from itertools import count
from typing import Any

import httpx
from django.conf import settings
from django.utils.html import linebreaks

from dropturk.base.errors import Refused
from dropturk.marketplaces.models import Campaign, Posting, Visit
from dropturk.marketplaces.services.interface import (
    NO_FUNDS,
    THROTTLED,
    TIMEOUT_SECONDS,
    UNKNOWN_VISITOR,
    UNREACHABLE,
    Claim,
    Exit,
    Service,
    ServiceError,
)

LABEL = "Prolific"
LEAST_HOURLY_PAY = {"USD": 8, "GBP": 6}
PARAMETERS = "?participant={{%PROLIFIC_PID%}}&submission={{%SESSION_ID%}}"
COMPLETION_URL = "https://app.prolific.com/submissions/complete?cc="
# Seconds to wait after each 429.
BACKOFF = (1, 3)
STATUSES = {
    "RESERVED": Visit.Status.WORKING,
    "ACTIVE": Visit.Status.WORKING,
    "AWAITING REVIEW": Visit.Status.SUBMITTED,
    "APPROVED": Visit.Status.APPROVED,
    "PARTIALLY APPROVED": Visit.Status.APPROVED,
    "REJECTED": Visit.Status.REJECTED,
    "RETURNED": Visit.Status.ABANDONED,
    "TIMED-OUT": Visit.Status.ABANDONED,
    "SCREENED OUT": Visit.Status.ABANDONED,
}


class NotFound(ServiceError):
    pass


class Prolific(Service):
    label = LABEL
    notice = (
        "Prolific checks its minimum pay against the time that people really take, and locks the "
        "cost of the places in your balance."
    )
    shortest_reason = 100

    def is_configured(self) -> bool:
        return bool(settings.PROLIFIC_TOKEN)

    def price(self, campaign: Campaign) -> Decimal:
        if is_local(campaign.site) and not is_local(settings.PROLIFIC_API_URL):
            raise Refused("Participants could not reach this site. Set DROPTURK_URL first.")
        if not (least := LEAST_HOURLY_PAY.get(settings.CURRENCY)):
            raise Refused("Set DROPTURK_CURRENCY to that of your Prolific account, USD or GBP.")
        if campaign.hourly_pay < least:
            raise Refused(f"Prolific's minimum pay is {least} {settings.CURRENCY} an hour.")
        # Asked for many places, so that the rounding of one is not multiplied.
        asked = {"reward": int(campaign.reward * 100), "total_available_places": 100}
        cents = call("POST", "study-cost-calculator/", json=asked)["total_cost"]
        return Decimal(round(cents)) / 100 / 100

    def identify(self, campaign: Campaign, query: Mapping[str, str]) -> Claim:
        reference, unknown = query.get("submission", ""), Refused(UNKNOWN_VISITOR.format(LABEL))
        if not re.fullmatch("[0-9a-zA-Z]{1,64}", reference):
            raise unknown
        try:
            found = call("GET", f"submissions/{reference}/")
        except NotFound:
            raise unknown from None
        is_ours = campaign.postings.filter(remote_id=found["study_id"]).exists()
        is_live = STATUSES.get(found["status"]) == Visit.Status.WORKING
        if not (is_ours and is_live and found["participant"] == query.get("participant")):
            raise unknown
        return Claim(found["participant"], reference)

    def exit(self, visit: Visit) -> Exit:
        return Exit(code=visit.campaign.code, url=COMPLETION_URL + visit.campaign.code)

    def offer(self, campaign: Campaign, places: int) -> None:
        posting = campaign.postings.first() or campaign.postings.create(places=places)
        if places > posting.places:
            posting.places = places
            posting.save(update_fields=["places"])
        if not posting.remote_id:
            # A draft costs nothing, and only the one whose id was saved is ever published.
            posting.remote_id = find_draft(posting) or create_draft(posting)
            posting.save(update_fields=["remote_id"])
        path = f"studies/{posting.remote_id}/"
        study = call("GET", path)
        if study["total_available_places"] < posting.places:
            study = call("PATCH", path, json={"total_available_places": posting.places})
        if action := {"UNPUBLISHED": "PUBLISH", "PAUSED": "START"}.get(study["status"]):
            call("POST", f"{path}transition/", json={"action": action})

    def withdraw(self, campaign: Campaign) -> None:
        for posting in campaign.postings.filter(is_closed=False).exclude(remote_id=""):
            path = f"studies/{posting.remote_id}/"
            status = call("GET", path)["status"]
            if status == "ACTIVE" or (status == "PAUSED" and campaign.stopped_at):
                action = "STOP" if campaign.stopped_at else "PAUSE"
                call("POST", f"{path}transition/", json={"action": action})

    def collect(self, campaign: Campaign) -> Iterator[Claim]:
        for posting in campaign.postings.filter(is_closed=False):
            is_shut, claims = bool(campaign.stopped_at), []
            if study := posting.remote_id:
                ended = ("UNPUBLISHED", "AWAITING REVIEW", "COMPLETED")
                is_shut = is_shut and call("GET", f"studies/{study}/")["status"] in ended
                claims = [
                    Claim(row["participant_id"], row["id"], STATUSES[row["status"]])
                    for row in listing("submissions/", study=study, ordering="started_at")
                    if row["status"] in STATUSES
                ]
            yield from claims
            statuses = [claim.status for claim in claims]
            if is_shut and not {Visit.Status.WORKING, Visit.Status.SUBMITTED} & set(statuses):
                posting.is_closed, posting.places = True, statuses.count(Visit.Status.APPROVED)
                posting.save(update_fields=["is_closed", "places"])

    def carry_out(self, visit: Visit) -> str:
        asked = {"action": "APPROVE"}
        if visit.decision == Visit.Status.REJECTED:
            asked = {"action": "REJECT", "message": visit.reason, "rejection_category": "OTHER"}
        answer = call("POST", f"submissions/{visit.reference}/transition/", json=asked)
        return STATUSES.get(answer.get("status"), visit.status)


def is_local(url: str) -> bool:
    return httpx.URL(url).host in ("localhost", "127.0.0.1", "::1")


def find_draft(posting: Posting) -> str | None:
    studies = listing(f"projects/{settings.PROLIFIC_PROJECT}/studies/", ordering="-date_created")
    return next(
        (s["id"] for s in studies if s.get("internal_name") == internal_name(posting)), None
    )


def internal_name(posting: Posting) -> str:
    return f"DropTurk {posting.token}"


def create_draft(posting: Posting) -> str:
    campaign = posting.campaign
    # Everyone gets the same code, so it proves nothing: approval goes by the answers stored here.
    actions = [{"action": "MANUALLY_REVIEW"}]
    study = {
        "project": settings.PROLIFIC_PROJECT,
        "name": campaign.title,
        "internal_name": internal_name(posting),
        "description": linebreaks(campaign.description, autoescape=True),
        "external_study_url": campaign.url + PARAMETERS,
        "prolific_id_option": "url_parameters",
        "completion_codes": [{"code": campaign.code, "code_type": "COMPLETED", "actions": actions}],
        "total_available_places": posting.places,
        "estimated_completion_time": campaign.minutes,
        "maximum_allowed_time": campaign.time_allowed.total_seconds() // 60,
        "reward": int(campaign.reward * 100),
        "device_compatibility": ["desktop"],
        "submissions_config": {"max_submissions_per_participant": -1},
    }
    return call("POST", "studies/", json=study)["id"]


def listing(path: str, **filters: str) -> Iterator[dict[str, Any]]:
    """Pages are asked for by number, so that the token goes to no address but the one set."""
    for page in count(1):
        found = call("GET", path, params={**filters, "page": page, "page_size": 100})
        yield from found["results"]
        if not (found.get("_links", {}).get("next") or {}).get("href"):
            return


@cache
def client(url: str, token: str) -> httpx.Client:
    headers = {"Authorization": f"Token {token}"}
    return httpx.Client(base_url=url, headers=headers, timeout=TIMEOUT_SECONDS)


def call(method: str, path: str, **options: Any) -> Any:
    """Only a throttled call is tried again: after any other failure, it may have taken effect."""
    api = client(settings.PROLIFIC_API_URL, settings.PROLIFIC_TOKEN)
    try:
        response = api.request(method, path, **options)
        for seconds in BACKOFF:
            if response.status_code == HTTPStatus.TOO_MANY_REQUESTS:
                time.sleep(seconds)
                response = api.request(method, path, **options)
        if response.is_success:
            return response.json()
        raise failure(response)
    except (httpx.HTTPError, ValueError):
        raise ServiceError(UNREACHABLE.format(LABEL)) from None


def failure(response: httpx.Response) -> ServiceError:
    if response.status_code == HTTPStatus.TOO_MANY_REQUESTS:
        return ServiceError(THROTTLED.format(LABEL))
    if response.status_code == HTTPStatus.UNAUTHORIZED:
        return ServiceError("Prolific does not accept the token in DROPTURK_PROLIFIC_TOKEN.")
    if not response.is_client_error:
        return ServiceError(UNREACHABLE.format(LABEL))
    body = response.json()
    error = body.get("error", body)
    said = sentence(error.get("detail") or error.get("title") or response.reason_phrase)
    if re.search("funds|balance", said, re.IGNORECASE):
        return ServiceError(NO_FUNDS.format(LABEL))
    kind = NotFound if response.status_code == HTTPStatus.NOT_FOUND else ServiceError
    return kind(f"Prolific refused: {said[:300]}")


def sentence(detail: object) -> str:
    if isinstance(detail, dict):
        return " ".join(f"{field}: {sentence(faults)}" for field, faults in detail.items())
    return " ".join(map(sentence, detail)) if isinstance(detail, list) else str(detail)
