"""Mechanical Turk as its API reference describes it, with the worker site's frame and form."""

import html
import json
import re
import time
from decimal import Decimal
from itertools import count
from urllib.parse import parse_qsl, urlencode, urlsplit
from xml.etree import ElementTree

from tests.marketplaces.fakes.server import Fake, Fault

KEY_ID = "dummy-key-id"
QUESTION = (
    "{http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas/"
    "2006-07-14/ExternalQuestion.xsd}"
)
SANDBOX = "allow-forms allow-modals allow-popups allow-same-origin allow-scripts"
YEAR = 31_536_000
PAGE = 2


def require(condition, message, code="ParameterValidationError"):
    if not condition:
        turk_code = f"AWS.MechanicalTurk.{code}"
        raise Fault(400, {"__type": "RequestError", "Message": message, "TurkErrorCode": turk_code})


def paged(key, rows, asked):
    """Short pages, each with a token, and then an empty one."""
    require(1 <= asked.get("MaxResults", 10) <= 100, "MaxResults is out of range.")
    start = int(asked.get("NextToken", 0))
    page = rows[start : start + PAGE]
    return {key: page} | ({"NextToken": str(start + PAGE)} if page else {})


class FakeMTurk(Fake):
    THROTTLED = Fault(400, {"__type": "ThrottlingException", "message": "Rate exceeded"})

    def clear(self):
        self.balance, self.payments, self.serial = Decimal(100), [], count(1)
        self.types, self.hits, self.tokens, self.assignments = {}, {}, {}, {}
        self.qualifications, self.holders = {}, {}
        # Stands in for the site's https address, which a browser test cannot reach.
        self.site = ("", "")

    @property
    def environment(self):
        return {
            "MTURK_ENDPOINT_URL": self.url,
            "MTURK_ACCESS_KEY_ID": KEY_ID,
            "MTURK_SECRET_ACCESS_KEY": "dummy-secret",
            # To a browser, this is another site than 127.0.0.1.
            "MTURK_WORKER_URL": self.url.replace("127.0.0.1", "localhost"),
        }

    def new_id(self):
        return f"3{next(self.serial):029}"

    # What workers do, and what tests look at

    @property
    def on_offer(self):
        return sum(self.describe(hit)["HITStatus"] == "Assignable" for hit in self.hits)

    @property
    def posted(self):
        return len(self.hits)

    def accept(self, person):
        hit = next(hit for hit in self.hits if self.describe(hit)["HITStatus"] == "Assignable")
        for rule in self.types[self.hits[hit]["HITTypeId"]]["QualificationRequirements"]:
            assert rule["Comparator"] == "DoesNotExist"
            if person in self.holders[rule["QualificationTypeId"]]:
                return None
        reference = self.new_id()
        self.assignments[reference] = {"AssignmentId": reference, "HITId": hit, "WorkerId": person}
        query = {"assignmentId": reference, "hitId": hit, "workerId": person}
        return reference, f"{self.hits[hit]['url']}?{urlencode(query)}"

    def hand_in(self, reference):
        self.assignments[reference]["AssignmentStatus"] = "Submitted"

    def describe(self, hit_id):
        require(hit_id in self.hits, "The HIT does not exist.", "HITDoesNotExist")
        hit = self.hits[hit_id]
        taken = [row for row in self.assignments.values() if row["HITId"] == hit_id]
        pending = sum("AssignmentStatus" not in row for row in taken)
        has_ended = taken or hit["Expiration"] <= time.time()
        status = "Unassignable" if pending else "Reviewable" if has_ended else "Assignable"
        return hit | {"HITStatus": status, "NumberOfAssignmentsPending": pending}

    def answer(self, method, path, headers, body):
        if not (target := headers.get("X-Amz-Target")):
            return self.worker_site(method, urlsplit(path), body)
        signed = rf"AWS4-HMAC-SHA256 Credential={KEY_ID}/\d+/us-east-1/mturk-requester/"
        require(re.match(signed, headers["Authorization"]), "The signature is not valid.")
        operation = target.removeprefix("MTurkRequesterServiceV20170117.")
        return 200, self.OPERATIONS[operation](self, json.loads(body)) or {}

    def worker_site(self, method, url, body):
        if (method, url.path) == ("POST", "/mturk/externalSubmit"):
            fields = dict(parse_qsl(body.decode()))
            require(len(fields) > 1 and fields["assignmentId"] in self.assignments, "Bad form.")
            self.hand_in(fields["assignmentId"])
            return 200, "<h1>HIT submitted</h1>"
        source = dict(parse_qsl(url.query)).get("frame", "").replace(*self.site)
        size = 'width="1100" height="650"'
        return 200, f'<iframe sandbox="{SANDBOX}" {size} src="{html.escape(source)}"></iframe>'

    # The requester's API

    def create_hit_type(self, asked):
        require(len(asked["Title"]) <= 128 and len(asked["Description"]) <= 2000, "Too long.")
        require(re.fullmatch(r"\d+(\.\d\d?)?", asked["Reward"]), "The reward is malformed.")
        require(30 <= asked["AssignmentDurationInSeconds"] <= YEAR, "Bad duration.")
        require(0 <= asked["AutoApprovalDelayInSeconds"] <= 2_592_000, "Bad delay.")
        require(len(asked["QualificationRequirements"]) <= 10, "Too many requirements.")
        key = next((key for key, same in self.types.items() if same == asked), self.new_id())
        self.types[key] = asked
        return {"HITTypeId": key}

    def create_hit(self, asked):
        token, question = asked["UniqueRequestToken"], asked["Question"]
        require(1 <= len(token) <= 64 and len(asked["RequesterAnnotation"]) <= 255, "Too long.")
        require(30 <= asked["LifetimeInSeconds"] <= YEAR, "Bad lifetime.")
        require(len(question.encode()) <= 65_535, "The question is too long.")
        url = ElementTree.fromstring(question).findtext(f"{QUESTION}ExternalURL", "")
        require(url.startswith("https://"), "An ExternalURL must use HTTPS.")
        said = f"The HIT with ID {self.tokens.get(token)} already exists."
        require(token not in self.tokens, said, "HitAlreadyExists")
        reward = Decimal(self.types[asked["HITTypeId"]]["Reward"])
        cost = (reward + max(reward / 5, Decimal("0.01"))) * asked["MaxAssignments"]
        require(cost <= self.balance, "This Requester has insufficient funds.", "InsufficientFunds")
        self.balance -= cost
        self.tokens[token] = hit = self.new_id()
        expiry = time.time() + asked["LifetimeInSeconds"]
        self.hits[hit] = asked | {"HITId": hit, "Expiration": expiry, "url": url}
        return {"HIT": self.describe(hit)}

    def expire(self, asked):
        self.hits[asked["HITId"]]["Expiration"] = max(asked["ExpireAt"], time.time() - 1)

    def list_assignments(self, asked):
        rows = [row for row in self.assignments.values() if row["HITId"] == asked["HITId"]]
        return paged("Assignments", [row for row in rows if "AssignmentStatus" in row], asked)

    def review(self, asked, status):
        row = self.assignments[asked["AssignmentId"]]
        is_waiting = row.get("AssignmentStatus") == "Submitted"
        require(is_waiting, "It must be Submitted.", "InvalidAssignmentState")
        row["AssignmentStatus"] = status

    def approve(self, asked):
        self.review(asked, "Approved")
        self.payments.append(asked["AssignmentId"])

    def reject(self, asked):
        require(
            re.fullmatch(r"[^\0-\x08\v\f\x0e-\x1f]{1,1024}", asked["RequesterFeedback"]), "Bad."
        )
        self.review(asked, "Rejected")

    def create_qualification(self, asked):
        is_new = all(row["Name"] != asked["Name"] for row in self.qualifications.values())
        require(is_new, "That name is taken.", "QualificationTypeAlreadyExists")
        key = self.new_id()
        self.qualifications[key], self.holders[key] = asked | {"QualificationTypeId": key}, set()
        return {"QualificationType": self.qualifications[key]}

    def list_holders(self, asked):
        holders = sorted(self.holders[asked["QualificationTypeId"]])
        return paged("Qualifications", [{"WorkerId": person} for person in holders], asked)

    def grant(self, asked):
        assert asked.get("SendNotification") is False
        self.holders[asked["QualificationTypeId"]].add(asked["WorkerId"])

    def revoke(self, asked):
        self.holders[asked["QualificationTypeId"]].discard(asked["WorkerId"])

    OPERATIONS = {
        "CreateHITType": create_hit_type,
        "CreateHITWithHITType": create_hit,
        "GetHIT": lambda self, asked: {"HIT": self.describe(asked["HITId"])},
        "ListHITs": lambda self, asked: paged("HITs", list(self.hits.values()), asked),
        "UpdateExpirationForHIT": expire,
        "ListAssignmentsForHIT": list_assignments,
        "GetAssignment": lambda self, a: {"Assignment": self.assignments[a["AssignmentId"]]},
        "ApproveAssignment": approve,
        "RejectAssignment": reject,
        "CreateQualificationType": create_qualification,
        "ListQualificationTypes": lambda self, asked: paged(
            "QualificationTypes", list(self.qualifications.values()), asked
        ),
        "ListWorkersWithQualificationType": list_holders,
        "AssociateQualificationWithWorker": grant,
        "DisassociateQualificationFromWorker": revoke,
    }
