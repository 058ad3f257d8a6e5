"""Charts of a timeline, and the same figures as a table."""

from collections.abc import Iterable
from decimal import Decimal
from itertools import accumulate
from typing import Any

from django.http import StreamingHttpResponse
from django.utils.dateformat import format as format_date

from dropturk.jobs.reports.timeline import Timeline
from dropturk.web.downloads import csv_download

Chart = dict[str, Any]

MOST_STEPS = 90
# Fewer checked answers than this make a point that is mostly noise.
FEWEST_JUDGED = 5


def series(timeline: Timeline, label: str, values: Iterable[Any], **style: Any) -> Chart:
    layout = "D H:i" if timeline.unit == "hour" else "j M"
    names = (format_date(step.start, layout) for step in timeline.steps)
    points = list(zip(names, values, strict=True))[-MOST_STEPS:]
    return {"label": label, "points": [p for p in points if p[1] is not None], **style}


def throughput(timeline: Timeline) -> Chart:
    answers = series(timeline, "Answers", (step.answers for step in timeline.steps))
    labels = series(timeline, "Labels", (step.closed for step in timeline.steps), tone="series-3")
    return {"type": "bar", "series": [answers, labels]}


def spending(timeline: Timeline, budget: Decimal | None) -> Chart:
    totals = accumulate(step.pay for step in timeline.steps)
    lines = [series(timeline, "Spent", map(float, totals))]
    if budget is not None:
        cap = [float(budget)] * len(timeline.steps)
        lines.append(series(timeline, "Budget", cap, tone="bad", dashed=True))
    return {"type": "line", "series": lines, "y": {"min": 0}}


def accuracy(timeline: Timeline) -> Chart:
    tallies = [step.tally for step in timeline.steps]
    shares = (tally.share if tally.judged >= FEWEST_JUDGED else None for tally in tallies)
    right = series(timeline, "Right", shares)
    return {"type": "line", "series": [right], "y": {"format": "percent", "max": 1}}


def pace(timeline: Timeline) -> Chart:
    seconds = series(timeline, "Seconds", (step.pace for step in timeline.steps), tone="series-3")
    return {"type": "line", "series": [seconds], "y": {"min": 0}}


def timeline_csv(name: str, timeline: Timeline) -> StreamingHttpResponse:
    header = [timeline.unit, "answers", "labels", "accuracy", "seconds_an_answer", "pay"]
    rows = (
        [step.start.isoformat(), step.answers, step.closed, step.tally.share, step.pace, step.pay]
        for step in timeline.steps
    )
    return csv_download(f"{name}.csv", header, rows)
