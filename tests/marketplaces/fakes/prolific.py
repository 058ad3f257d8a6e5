"""Prolific as its API description has it."""

import json
from itertools import count
from urllib.parse import parse_qsl, urlsplit

from tests.marketplaces.fakes.server import Fake, Fault

TOKEN, PROJECT = "dummy-token", "project1"
FEE = 1.428
PAGE = 2
REQUIRED = {
    "name",
    "description",
    "external_study_url",
    "prolific_id_option",
    "total_available_places",
    "estimated_completion_time",
    "reward",
    "completion_codes",
}
TRANSITIONS = {
    ("UNPUBLISHED", "PUBLISH"): "ACTIVE",
    ("ACTIVE", "PAUSE"): "PAUSED",
    ("PAUSED", "START"): "ACTIVE",
    ("ACTIVE", "STOP"): "COMPLETED",
    ("PAUSED", "STOP"): "COMPLETED",
}
HOLDS_A_PLACE = ("ACTIVE", "AWAITING REVIEW", "APPROVED")


def error(status, detail):
    body = {"status": status, "error_code": 140003, "title": "Error", "detail": detail}
    return Fault(status, {"error": body})


def require(condition, detail, status=400):
    if not condition:
        raise error(status, detail)


def paged(rows, query):
    """Short pages. One past the end is an error, not an empty list."""
    size, page = min(int(query.get("page_size", 20)), PAGE), int(query.get("page", 1))
    found = rows[(page - 1) * size : page * size]
    require(found or page == 1, "Invalid page.", 404)
    following = f"?page={page + 1}" if page * size < len(rows) else None
    return {"results": found, "_links": {"next": {"href": following}}, "meta": {"count": len(rows)}}


class FakeProlific(Fake):
    THROTTLED = error(429, "Request was throttled.")

    def clear(self):
        self.balance, self.payments, self.serial = 10_000, [], count(1)
        self.studies, self.submissions = {}, {}

    @property
    def environment(self):
        api = f"{self.url}/api/v1/"
        return {"PROLIFIC_TOKEN": TOKEN, "PROLIFIC_PROJECT": PROJECT, "PROLIFIC_API_URL": api}

    # What workers do, and what tests look at

    def free_places(self, study):
        rows = [row for row in self.submissions.values() if row["study_id"] == study["id"]]
        taken = sum(row["status"] in HOLDS_A_PLACE for row in rows)
        return study["total_available_places"] - taken if study["status"] == "ACTIVE" else 0

    @property
    def on_offer(self):
        return sum(map(self.free_places, self.studies.values()))

    @property
    def posted(self):
        return sum(study["total_available_places"] for study in self.studies.values())

    def accept(self, person):
        study = next(filter(self.free_places, self.studies.values()))
        reference = f"{next(self.serial):024x}"
        row = {"id": reference, "participant": person, "study_id": study["id"], "status": "ACTIVE"}
        self.submissions[reference] = row
        url = study["external_study_url"].replace("{{%PROLIFIC_PID%}}", person)
        return reference, url.replace("{{%SESSION_ID%}}", reference)

    def hand_in(self, reference):
        self.submissions[reference]["status"] = "AWAITING REVIEW"
        study = self.studies[self.submissions[reference]["study_id"]]
        rows = [row for row in self.submissions.values() if row["study_id"] == study["id"]]
        is_busy = any(row["status"] == "ACTIVE" for row in rows)
        if study["status"] == "ACTIVE" and not (is_busy or self.free_places(study)):
            study["status"] = "COMPLETED"

    # The researcher's API

    def answer(self, method, path, headers, body):
        require(headers.get("Authorization") == f"Token {TOKEN}", "Bad token.", 401)
        url, asked = urlsplit(path), json.loads(body or "{}")
        query = dict(parse_qsl(url.query))
        match method, *url.path.removeprefix("/api/v1/").split("/"):
            case "POST", "study-cost-calculator", "":
                return 200, {"total_cost": asked["reward"] * asked["total_available_places"] * FEE}
            case "POST", "studies", "":
                return 201, self.create(asked)
            case "GET", "projects", project, "studies", "" if project == PROJECT:
                return 200, paged(list(self.studies.values()), query)
            case "GET", "studies", study, "":
                return 200, self.studies[study]
            case "PATCH", "studies", study, "":
                return 200, self.update(self.studies[study], asked)
            case "POST", "studies", study, "transition", "":
                return 200, self.transition(self.studies[study], asked["action"])
            case "GET", "submissions", "":
                rows = [
                    {"id": row["id"], "participant_id": row["participant"], "status": row["status"]}
                    for row in self.submissions.values()
                    if row["study_id"] == query["study"]
                ]
                return 200, paged(rows, query)
            case "GET", "submissions", reference, "" if reference in self.submissions:
                return 200, self.submissions[reference]
            case "POST", "submissions", reference, "transition", "":
                return 200, self.review(self.submissions[reference], asked)
        raise error(404, "Not found.")

    def create(self, asked):
        require(asked.keys() >= REQUIRED, dict.fromkeys(REQUIRED - asked.keys(), "Required."))
        minutes = asked["estimated_completion_time"]
        require(type(asked["reward"]) is int, {"reward": ["Give a whole number of cents."]})
        require(asked["reward"] * 60 / minutes >= 800, {"reward": ["Under the minimum."]})
        is_enough = asked["maximum_allowed_time"] >= 2 + 2 * minutes + 2 * minutes**0.5
        require(is_enough, {"maximum_allowed_time": ["Too short."]})
        require(asked.get("project") == PROJECT, {"project": ["Not yours."]})
        key = f"{next(self.serial):024x}"
        self.studies[key] = asked | {"id": key, "status": "UNPUBLISHED"}
        return self.studies[key]

    def lock_funds(self, study, places):
        require(places * study["reward"] * FEE <= self.balance, "Insufficient funds.")
        self.balance -= places * study["reward"] * FEE

    def update(self, study, asked):
        if study["status"] != "UNPUBLISHED":
            more = asked["total_available_places"] - study["total_available_places"]
            require(more >= 0 and len(asked) == 1, "Places can only be raised.")
            self.lock_funds(study, more)
            if more and study["status"] == "COMPLETED":
                study["status"] = "ACTIVE"
        study.update(asked)
        return study

    def transition(self, study, action):
        require((study["status"], action) in TRANSITIONS, f"Cannot {action} this study.")
        if action == "PUBLISH":
            self.lock_funds(study, study["total_available_places"])
        study["status"] = TRANSITIONS[study["status"], action]
        return study

    def review(self, row, asked):
        status = {"APPROVE": "APPROVED", "REJECT": "REJECTED"}[asked["action"]]
        if status == "REJECTED":
            require(len(asked["message"]) >= 100 and asked["rejection_category"], "Say more.")
        require(row["status"] in ("AWAITING REVIEW", status), "It is not awaiting review.")
        if row["status"] != status == "APPROVED":
            self.payments.append(row["id"])
        row["status"] = status
        return row
