"""Planning an import of a model's predictions, which changes no label and no box."""

from collections import defaultdict
from collections.abc import Iterator
from math import prod

from dropturk.base.batches import batched
from dropturk.datasets.models import Crop
from dropturk.label_import import boxes
from dropturk.label_import.matching import CROPS_AT_A_TIME, Matcher
from dropturk.label_import.planning import Entry, Plan, stored_predictions
from dropturk.label_import.terms import Options, Outcome, Report
from ocr_bridge.formats import LabelledPage
from ocr_bridge.page import Word


def plans(matched: Matcher, options: Options, report: Report) -> Iterator[Plan]:
    for batch in map(dict, batched(matched.crops.items(), CROPS_AT_A_TIME)):
        crops = Crop.objects.filter(pk__in=batch).order_by("pk")
        entries = [
            Entry(batch[c.pk].text, crop=c, confidence=batch[c.pk].confidence) for c in crops
        ]
        yield _plan(entries, options, report)
    for pk, labels in matched.pages.items():
        yield _plan(_on_our_crops(pk, labels, report), options, report)


def _on_our_crops(page_id: int, labels: LabelledPage, report: Report) -> list[Entry]:
    """The model drew its own boxes. Those that lie on just one of ours are its reading of that."""
    crops = list(Crop.objects.current().filter(page=page_id).order_by("pk"))
    theirs = list(labels.boxes)
    rivals_of = boxes.rivals(theirs, crops)
    found: dict[Crop, list[Word]] = defaultdict(list)
    for box, rivals, twin in zip(theirs, rivals_of, boxes.twins(theirs, rivals_of), strict=True):
        if twin or len(rivals) == 1:
            found[twin or rivals[0]].append(box)
        else:
            report.count(Outcome.NO_CROP)
    return [
        Entry(
            " ".join(word.text for word in words if word.text),
            crop=crop,
            confidence=prod(word.confidence for word in words),
        )
        for crop, words in found.items()
    ]


def _plan(entries: list[Entry], options: Options, report: Report) -> Plan:
    """An empty text is kept too: the model read nothing there, and Compare counts that."""
    plan, stored = Plan(), stored_predictions(options, [e.crop for e in entries if e.crop])
    for entry in entries:
        assert entry.crop
        if entry.crop.rotation:
            report.count(Outcome.NO_CROP)
        elif entry.is_like(stored.get(entry.crop.pk)):
            report.count(Outcome.SAME)
        else:
            report.count(Outcome.NEW)
            plan.entries.append(entry)
    return plan
