"""Amazon Mechanical Turk. A batch is a HIT with one assignment, which avoids the fee on ten."""

import re
from collections.abc import Collection, Iterator, Mapping
from datetime import UTC, datetime, timedelta
from decimal import ROUND_UP, Decimal
from functools import cache
from typing import Any
from xml.sax.saxutils import escape

from botocore.exceptions import BotoCoreError, ClientError
from django.conf import settings
from django.utils import timezone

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

LABEL = "Mechanical Turk"
FEE, CENT = Decimal("0.2"), Decimal("0.01")
ATTEMPTS = 3
# Each is asked about in every round.
MOST_ON_OFFER = 20
LIFETIME, AUTO_APPROVAL = timedelta(days=3), timedelta(days=7)
# After this, a request that got no reply is taken never to have arrived.
IN_DOUBT_FOR = timedelta(minutes=10)
LONG_AGO = datetime(2015, 1, 1, tzinfo=UTC)
PREVIEW = "ASSIGNMENT_ID_NOT_AVAILABLE"
QUESTION = (
    '<ExternalQuestion xmlns="http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas/'
    '2006-07-14/ExternalQuestion.xsd"><ExternalURL>{}</ExternalURL><FrameHeight>0</FrameHeight>'
    "</ExternalQuestion>"
)


class AlreadyExists(ServiceError):
    pass


class MechanicalTurk(Service):
    label = LABEL
    notice = (
        "AWS announced that Mechanical Turk closes for good on 2026-09-30. This works only with an "
        "endpoint that still speaks its API."
    )

    def is_configured(self) -> bool:
        return bool(settings.MTURK_ENDPOINT_URL)

    def price(self, campaign: Campaign) -> Decimal:
        if not campaign.site.startswith("https://"):
            raise Refused("Mechanical Turk frames only https sites. Set DROPTURK_URL to one.")
        if settings.CURRENCY != "USD":
            raise Refused("Mechanical Turk pays in USD, and DROPTURK_CURRENCY is not that.")
        return campaign.reward + max(CENT, (campaign.reward * FEE).quantize(CENT, ROUND_UP))

    def identify(self, campaign: Campaign, query: Mapping[str, str]) -> Claim | None:
        """Nothing is signed, so all that can be checked now is that somebody holds the HIT."""
        # Parameters have been seen to arrive as "amp;hitId", and doubled with a comma.
        given = {name.removeprefix("amp;"): value.split(",")[0] for name, value in query.items()}
        if given.get("assignmentId", PREVIEW) == PREVIEW:
            return None
        names = [given.get(name, "") for name in ("workerId", "assignmentId", "hitId")]
        person, reference, hit = names
        if not (
            all(re.fullmatch("[A-Z0-9]{1,64}", name) for name in names)
            and campaign.postings.filter(remote_id=hit, is_closed=False).exists()
            and call("get_hit", HITId=hit)["HIT"]["NumberOfAssignmentsPending"]
        ):
            raise Refused(UNKNOWN_VISITOR.format(LABEL))
        return Claim(person, reference)

    def exit(self, visit: Visit) -> Exit:
        """The address is the configured one, whatever the visitor's `turkSubmitTo` says."""
        fields = {"assignmentId": visit.reference, "answers": str(visit.answers)}
        return Exit(url=f"{settings.MTURK_WORKER_URL}/mturk/externalSubmit", fields=fields)

    def framed_by(self) -> list[str]:
        return ["https://*.mturk.com", settings.MTURK_WORKER_URL]

    def offer(self, campaign: Campaign, places: int) -> None:
        find_lost(campaign)
        live = campaign.postings.filter(places__gt=0)
        places = min(places, campaign.visits.owed().count() + MOST_ON_OFFER)
        in_doubt, missing = list(live.filter(remote_id="")), places - live.count()
        if in_doubt or missing > 0:
            hit_type = create_hit_type(campaign)
            for posting in in_doubt:
                create_hit(posting, hit_type)
            for _ in range(missing):
                create_hit(campaign.postings.create(), hit_type)

    def withdraw(self, campaign: Campaign) -> None:
        find_lost(campaign)
        postings = campaign.postings.filter(is_closed=False)
        for posting in postings.exclude(remote_id=""):
            if call("get_hit", HITId=posting.remote_id)["HIT"]["Expiration"] > timezone.now():
                call("update_expiration_for_hit", HITId=posting.remote_id, ExpireAt=LONG_AGO)
        never_made = postings.filter(remote_id="", posted_at__lt=timezone.now() - IN_DOUBT_FOR)
        never_made.update(is_closed=True, places=0)

    def collect(self, campaign: Campaign) -> Iterator[Claim]:
        for posting in campaign.postings.filter(is_closed=False).exclude(remote_id=""):
            # Until then it is on offer, or in the hands of someone who may submit it even expired.
            hit = call("get_hit", HITId=posting.remote_id)["HIT"]
            if hit["HITStatus"] in ("Assignable", "Unassignable"):
                continue
            rows = listing("list_assignments_for_hit", "Assignments", HITId=posting.remote_id)
            claims = [
                Claim(row["WorkerId"], row["AssignmentId"], row["AssignmentStatus"].lower())
                for row in rows
            ]
            yield from claims
            statuses = [claim.status for claim in claims]
            has_ended = claims or hit["Expiration"] < timezone.now()
            if has_ended and Visit.Status.SUBMITTED not in statuses:
                posting.is_closed, posting.places = True, statuses.count(Visit.Status.APPROVED)
                posting.save(update_fields=["is_closed", "places"])

    def carry_out(self, visit: Visit) -> str:
        which = {"AssignmentId": visit.reference}
        try:
            if visit.decision == Visit.Status.REJECTED:
                call("reject_assignment", **which, RequesterFeedback=visit.reason)
            else:
                call("approve_assignment", **which)
        except ServiceError:
            # boto3 repeats a call whose reply was lost, and the repeat is an error.
            status = call("get_assignment", **which)["Assignment"]["AssignmentStatus"].lower()
            if status == Visit.Status.SUBMITTED:
                raise
            return status
        return visit.decision

    def keep_out(self, campaign: Campaign, people: Collection[str]) -> None:
        """By a qualification, since a real block can get a worker's account suspended."""
        which = {"QualificationTypeId": soft_block(campaign)}
        rows = listing(
            "list_workers_with_qualification_type", "Qualifications", **which, Status="Granted"
        )
        blocked = {row["WorkerId"] for row in rows}
        for person in set(people) - blocked:
            quietly = {"IntegerValue": 1, "SendNotification": False}
            call("associate_qualification_with_worker", **which, WorkerId=person, **quietly)
        for person in blocked - set(people):
            call("disassociate_qualification_from_worker", **which, WorkerId=person)


def soft_block(campaign: Campaign) -> str:
    """The qualification that hides a campaign's HITs from those who hold it."""
    if not campaign.soft_block:
        name = f"DropTurk {campaign.key.hex}"
        ours = {"Query": name, "MustBeRequestable": False, "MustBeOwnedByCaller": True}
        about = {"Description": "Has finished with one task.", "QualificationTypeStatus": "Active"}
        try:
            found = call("create_qualification_type", Name=name, **about)["QualificationType"]
        except AlreadyExists:
            types = listing("list_qualification_types", "QualificationTypes", **ours)
            if not (found := next((row for row in types if row["Name"] == name), None)):
                raise
        campaign.soft_block = found["QualificationTypeId"]
        campaign.save(update_fields=["soft_block"])
    return campaign.soft_block


def create_hit_type(campaign: Campaign) -> str:
    not_blocked = {
        "QualificationTypeId": soft_block(campaign),
        "Comparator": "DoesNotExist",
        "ActionsGuarded": "DiscoverPreviewAndAccept",
    }
    return call(
        "create_hit_type",
        Title=campaign.title,
        Description=campaign.description,
        Keywords="transcription, typing, image",
        Reward=f"{campaign.reward:.2f}",
        AssignmentDurationInSeconds=int(campaign.time_allowed.total_seconds()),
        AutoApprovalDelayInSeconds=int(AUTO_APPROVAL.total_seconds()),
        QualificationRequirements=[not_blocked],
    )["HITTypeId"]


def create_hit(posting: Posting, hit_type: str) -> None:
    try:
        posting.remote_id = call(
            "create_hit_with_hit_type",
            HITTypeId=hit_type,
            MaxAssignments=1,
            LifetimeInSeconds=int(LIFETIME.total_seconds()),
            Question=QUESTION.format(escape(posting.campaign.url)),
            RequesterAnnotation=posting.token.hex,
            UniqueRequestToken=posting.token.hex,
        )["HIT"]["HITId"]
        posting.save(update_fields=["remote_id"])
    except AlreadyExists:
        find_lost(posting.campaign)


def find_lost(campaign: Campaign) -> None:
    """Look for HITs whose reply never came. Their tokens are remembered for only a day."""
    if lost := {p.token.hex: p for p in campaign.postings.filter(remote_id="", is_closed=False)}:
        for hit in listing("list_hits", "HITs"):
            if posting := lost.get(hit.get("RequesterAnnotation", "")):
                posting.remote_id = hit["HITId"]
                posting.save(update_fields=["remote_id"])


def listing(operation: str, key: str, **arguments: object) -> Iterator[dict[str, Any]]:
    while True:
        page = call(operation, MaxResults=100, **arguments)
        yield from page.get(key, [])
        if not page.get("NextToken"):
            return
        arguments["NextToken"] = page["NextToken"]


@cache
def client(endpoint: str, key_id: str, secret: str) -> Any:
    # Imported here, so that no process pays for it unless this service is used.
    import boto3
    from botocore.config import Config

    retries = {"mode": "standard", "total_max_attempts": ATTEMPTS}
    config = Config(connect_timeout=TIMEOUT_SECONDS, read_timeout=TIMEOUT_SECONDS, retries=retries)
    session = boto3.Session(key_id, secret, region_name="us-east-1")
    return session.client("mturk", endpoint_url=endpoint, config=config)


def call(operation: str, **arguments: object) -> Any:
    keys = settings.MTURK_ACCESS_KEY_ID, settings.MTURK_SECRET_ACCESS_KEY
    if not all(keys):  # Or boto3 would go looking for the keys of the machine.
        raise ServiceError("Set DROPTURK_MTURK_ACCESS_KEY_ID and DROPTURK_MTURK_SECRET_ACCESS_KEY.")
    try:
        return getattr(client(settings.MTURK_ENDPOINT_URL, *keys), operation)(**arguments)
    except BotoCoreError:
        raise ServiceError(UNREACHABLE.format(LABEL)) from None
    except ClientError as error:
        raise failure(error.response) from None


def failure(response: Any) -> ServiceError:
    code, said = response.get("TurkErrorCode", "").lower(), response["Error"].get("Message", "")
    if response["Error"].get("Code") == "ThrottlingException":
        return ServiceError(THROTTLED.format(LABEL))
    if response["ResponseMetadata"]["HTTPStatusCode"] >= 500:
        return ServiceError(UNREACHABLE.format(LABEL))
    if "funds" in code + said:
        return ServiceError(NO_FUNDS.format(LABEL))
    is_repeat = "alreadyexists" in code or "already created" in said
    return (AlreadyExists if is_repeat else ServiceError)(f"{LABEL} refused: {said[:300]}")
