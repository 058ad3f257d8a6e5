"""Accuracy in production."""

from django.http import HttpResponse
from django.shortcuts import render

from dropturk.accounts.models import Role
from dropturk.training import drift
from dropturk.web.access import Request, requires


@requires(Role.ENGINEER)
def by_week(request: Request) -> HttpResponse:
    history = drift.days()
    weeks = drift.weeks(history)
    series = [
        {
            "label": name,
            "points": [[f"{week}T12:00", t.right / t.judged] for week, t in own.items()],
        }
        for name, own in weeks.items()
    ]
    rows = [(week, name, tally) for name, own in weeks.items() for week, tally in own.items()]
    context = {
        "alert": drift.alert(history),
        "rows": [
            (week, name, t, t.right / t.judged) for week, name, t in sorted(rows, reverse=True)
        ],
        "chart": {
            "type": "line",
            "series": series,
            "x": {"format": "time"},
            "y": {"label": "Words right", "format": "percent", "max": 1},
        },
    }
    return render(request, "models/production.html", context)
