"""What matched labels would change, given what the data set already knows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import cast

from dropturk.datasets.models import Crop, Flag, Origin, Page, Split
from dropturk.datasets.page_edits import EditedWord, lines_of
from dropturk.label_import.matching import Matcher
from dropturk.label_import.terms import Options, Outcome, Report, Use
from ocr_bridge.formats import LabelledCrop, LabelledPage
from ocr_bridge.metrics import overlaps
from ocr_bridge.page import Box, Quad, Word

CROPS_AT_A_TIME = 500
# A box is another's twin if each corner is this many pixels off at most: formats round them.
TWIN_WITHIN = 1.5
# Boxes are rivals for the same ink when this much of either lies in the other.
RIVAL_SHARE = 0.5


@dataclass(slots=True)
class Entry:
    """A text or flag for a crop that exists, or for a `box` still to be cut."""

    text: str
    flag: str = ""
    crop: Crop | None = None
    box: Word | None = None
    position: int = 0


@dataclass
class Plan:
    """The changes to one page, or to a batch of ready-cut crops."""

    entries: list[Entry] = field(default_factory=list)
    page: Page | None = None
    retired: list[Crop] = field(default_factory=list)
    completes: bool = False
    # Crops that have the file's label already, perhaps from a run that was cut off.
    imported: list[Crop] = field(default_factory=list)

    @property
    def documents(self) -> set[int]:
        return {each.document_id for each in (self.page, *(e.crop for e in self.entries)) if each}


@dataclass
class Planner:
    options: Options
    report: Report

    def plans(self, matched: Matcher) -> Iterator[Plan]:
        """Each is made just before it is yielded, from what the database then holds."""
        crops = iter(matched.crops.items())
        while batch := dict(islice(crops, CROPS_AT_A_TIME)):
            yield self._plan_crops(batch)
        for pk, labels in matched.pages.items():
            if page := Page.objects.filter(pk=pk).first():
                yield self._plan_page(page, labels)

    def _plan_crops(self, batch: dict[int, LabelledCrop]) -> Plan:
        plan = Plan()
        for crop in Crop.objects.filter(pk__in=batch).select_related("label").order_by("pk"):
            text = batch[crop.pk].text
            means_blank = batch[crop.pk].flag == Flag.BLANK or self.options.empty_is_blank
            if not text and (self.options.use == Use.SUGGESTIONS or not means_blank):
                self.report.count(Outcome.EMPTY)
            else:
                self._consider(plan, Entry(text, "" if text else Flag.BLANK, crop), crop.is_blind)
        return plan

    def _plan_page(self, page: Page, labels: LabelledPage) -> Plan:
        """The file's boxes take the place of the detector's, since its text was typed for them."""
        suggesting = self.options.use == Use.SUGGESTIONS
        whole = labels.complete and self.options.whole_pages and not suggesting
        unread = (
            Flag.UNREADABLE
            if labels.marks_unreadable and labels.complete and not suggesting
            else ""
        )
        boxes = _boxes(labels)
        old = list(page.crops.current().select_related("label").order_by("pk"))
        rivals_of = _rivals(boxes, old)
        twins = _twins(boxes, rivals_of)
        staying = {crop for crop in old if self._is_protected(crop)}
        in_the_way = staying - set(twins)
        staying.update(filter(None, twins))

        plan, displaced = Plan(page=page), set(old) if whole else set()
        for position, (box, rivals, twin) in enumerate(zip(boxes, rivals_of, twins, strict=True)):
            if not twin and in_the_way.intersection(rivals):
                self.report.count(Outcome.KEPT)
                staying.update(rivals)
                whole = False
                continue
            displaced.update(rivals)
            entry = Entry(box.text, "" if box.text else unread, twin, box, position)
            self._consider(plan, entry, twin.is_blind if twin else page.split == Split.TEST)
        plan.retired = [crop for crop in old if crop in displaced and crop not in staying]
        plan.completes = whole and not page.is_complete
        self.report.count(Outcome.BOXES_RETIRED, len(plan.retired))
        self.report.count(Outcome.REPLACED, sum(map(_has_label, plan.retired)))
        self.report.count(Outcome.PAGES_COMPLETED, plan.completes)
        return plan

    def _consider(self, plan: Plan, entry: Entry, is_blind: bool) -> None:
        outcome = self._outcome(entry, is_blind)
        self.report.count(outcome)
        if entry.crop is None:
            self.report.count(Outcome.BOXES_ADDED)
            if outcome == Outcome.BLIND:
                entry.text = ""
        if entry.crop is None or outcome in (Outcome.NEW, Outcome.REPLACED):
            plan.entries.append(entry)
        elif outcome == Outcome.SAME and _origin(entry.crop) == Origin.IMPORTED:
            plan.imported.append(entry.crop)

    def _outcome(self, entry: Entry, is_blind: bool) -> Outcome:
        crop, use = entry.crop, self.options.use
        if not entry.text and not entry.flag:
            return Outcome.EMPTY
        if use == Use.SUGGESTIONS and is_blind:
            return Outcome.BLIND
        if crop and _has_label(crop):
            if (crop.label.text, crop.label.flag) != (entry.text, entry.flag):
                return Outcome.KEPT if self._is_protected(crop) else Outcome.REPLACED
            becomes_gold = use == Use.GOLD and entry.text and not crop.label.is_gold
            return Outcome.NEW if becomes_gold else Outcome.SAME
        if crop and use == Use.SUGGESTIONS and crop.reading == entry.text:
            return Outcome.SAME
        return Outcome.NEW

    def _is_protected(self, crop: Crop) -> bool:
        overrules = self.options.replace and self.options.use != Use.SUGGESTIONS
        return _has_label(crop) and not overrules


def _boxes(labels: LabelledPage) -> list[Word]:
    """Words, then regions with no text. Where the format has no lines, their places give them."""
    words, lines = labels.words, [word.line for word in labels.words]
    if len(set(lines)) == len(lines):
        lines = lines_of([EditedWord(word.quad) for word in words])
    last = max(lines, default=0)
    return [
        *(replace(word, line=line) for word, line in zip(words, lines, strict=True)),
        *(Word("", quad, line=line) for line, quad in enumerate(labels.ignored, last + 1)),
    ]


def _has_label(crop: Crop) -> bool:
    """A model's label gives way to any other."""
    return _origin(crop) not in (None, Origin.MODEL)


def _origin(crop: Crop) -> str | None:
    return crop.label.origin if hasattr(crop, "label") else None


def _rivals(boxes: list[Word], crops: list[Crop]) -> list[list[Crop]]:
    new, old = [box.box for box in boxes], [cast(Box, crop.box) for crop in crops]
    share_of_new, share_of_old = overlaps(new, old)[0], overlaps(old, new)[0].T
    rivalry = (share_of_new >= RIVAL_SHARE) | (share_of_old >= RIVAL_SHARE)
    return [[crops[index] for index in row.nonzero()[0]] for row in rivalry]


def _twins(boxes: list[Word], rivals_of: list[list[Crop]]) -> list[Crop | None]:
    """The crop that each box already is, if any. No crop is two boxes' twin."""
    twins: list[Crop | None] = []
    taken = set()
    for box, rivals in zip(boxes, rivals_of, strict=True):
        free = (crop for crop in rivals if crop not in taken)
        twin = next(
            (c for c in free if max(map(math.dist, cast(Quad, c.quad), box.quad)) <= TWIN_WITHIN),
            None,
        )
        twins.append(twin)
        taken.add(twin)
    return twins
