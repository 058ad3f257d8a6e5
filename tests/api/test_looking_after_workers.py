from django.utils import timezone

from dropturk.notifications.actions import refresh
from dropturk.questions.actions import contest
from tests.factories import sign_nda


def test_guidelines_are_revised_and_a_question_becomes_an_example(api, world):
    job = world.job.pk
    assert api.post(f"guidelines/{job}/revise", instructions="Type **all** of it.")["version"] == 2
    [question] = api.list("questions", is_waiting=True)
    api.post(f"questions/{question['id']}/answer", reply="Yes", as_example=True)

    assert api.list("questions", is_waiting=True) == []
    [example] = api.list("job-examples", job=job)
    assert example["caption"] == "Yes"
    api.delete(f"job-examples/{example['id']}")
    assert [version["version"] for version in api.get(f"guidelines/{job}")] == [4, 3, 2, 1]


def test_a_contest_is_announced_and_decided(api, world):
    sign_nda(world.worker)
    question = contest(world.worker, world.mistake)
    refresh(world.owner)
    [notification] = api.list("notifications", topic="question")
    api.post(f"notifications/{notification['id']}/read")
    assert api.list("notifications", topic="question", is_unread=True) == []

    api.post(f"questions/{question.pk}/decide", is_upheld=True)
    assert api.get(f"questions/{question.pk}")["is_upheld"]


def test_a_correction_goes_into_the_next_period(api, world):
    correction = {"standing": world.standing.pk, "reason": "correction", "note": "Too much"}
    api.post("adjustments", **correction, pay="-0.40")
    assert [owed["total"] for owed in api.get("pay-periods/open")] == ["-0.40"]

    period = api.post("pay-periods", last_day=timezone.localdate().isoformat())
    api.post(f"pay-periods/{period['id']}/mark-paid")

    [statement] = api.list("statements", is_unpaid=False)
    assert [line["description"] for line in statement["lines"]] == ["Correction: Too much"]
    assert api.get(f"statements/{world.statement.pk}")["total"] == "1.00"
