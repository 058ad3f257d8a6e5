"""What matched labels would change, given what the data set already knows."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from dropturk.base.batches import batched
from dropturk.datasets.models import Crop, Flag, Origin, Page, Split
from dropturk.label_import import boxes
from dropturk.label_import.matching import CROPS_AT_A_TIME, Matcher
from dropturk.label_import.terms import Options, Outcome, Report, Use
from dropturk.predictions.models import Prediction
from ocr_bridge.formats import LabelledCrop, LabelledPage
from ocr_bridge.formats.reformatting import is_reformatted
from ocr_bridge.formats.regions import Region
from ocr_bridge.page import Word

# The flags that a table may give in place of text. The others need more than a word to act on.
FLAGS = (Flag.BLANK, Flag.UNREADABLE, Flag.BAD_CROP)


@dataclass(slots=True)
class Entry:
    """A text or flag for a crop that exists, or for a `box` still to be cut."""

    text: str
    flag: str = ""
    crop: Crop | None = None
    box: Word | None = None
    position: int = 0
    is_line: bool = False
    # It comes from our own export, so it vouches for nothing unless it has been changed.
    is_exported: bool = False
    confidence: float = 1.0

    def is_like(self, stored: Prediction | None) -> bool:
        if stored is None or stored.text != self.text:
            return False
        return stored.confidence == self.confidence or self.confidence == 1


@dataclass
class Plan:
    """The changes to one page, or to a batch of ready-cut crops."""

    entries: list[Entry] = field(default_factory=list)
    page: Page | None = None
    retired: list[Crop] = field(default_factory=list)
    completes: bool = False
    # The page's new regions, if they change, and the crops that have a new place in its order.
    regions: tuple[Region, ...] = ()
    reordered: list[Crop] = field(default_factory=list)
    # Crops that have the file's label already, perhaps from a run that was cut off.
    imported: list[Crop] = field(default_factory=list)

    @property
    def documents(self) -> set[int]:
        return {each.document_id for each in (self.page, *(e.crop for e in self.entries)) if each}


@dataclass
class Planner:
    options: Options
    report: Report
    # An export may hold a word twice, as a crop and on its page. The copy that was edited counts.
    _changed: set[int] = field(default_factory=set)
    # For the crops in hand, the suggestions that the same model has made before.
    _suggested: dict[int, Prediction] = field(default_factory=dict)

    def plans(self, matched: Matcher) -> Iterator[Plan]:
        """Each is made just before it is yielded, from what the database then holds."""
        for batch in map(dict, batched(matched.crops.items(), CROPS_AT_A_TIME)):
            yield self._plan_crops(batch, matched.exported_crops)
        for pk, labels in matched.pages.items():
            if (
                page := Page.objects.select_related("layout", "document__dataset")
                .filter(pk=pk)
                .first()
            ):
                yield self._plan_page(page, labels, matched.in_lines, pk in matched.exported_pages)

    def _plan_crops(self, batch: dict[int, LabelledCrop], exported: set[int]) -> Plan:
        plan = Plan()
        crops = list(Crop.objects.filter(pk__in=batch).select_related("label").order_by("pk"))
        self._suggested = stored_predictions(self.options, crops)
        for crop in crops:
            if self._would_take_reformatted(crop, record := batch[crop.pk]):
                self.report.problem(
                    f"{record.where}: a spreadsheet may have turned “{crop.label.text}” into "
                    f"“{record.text}”, so the label stays. To change it, give the row in a table "
                    "of only the image and the text."
                )
                continue
            text, flag = record.text, record.flag
            if not text and not flag and self.options.empty_is_blank:
                flag = Flag.BLANK
            is_known = flag in FLAGS or (boxes.is_labelled(crop) and flag == crop.label.flag)
            if self.options.use == Use.SUGGESTIONS or not is_known:
                flag = ""
            entry = Entry(text, flag, crop, is_exported=crop.pk in exported)
            entry.confidence = record.confidence
            self._consider(plan, entry, crop.is_blind)
        return plan

    def _would_take_reformatted(self, crop: Crop, record: LabelledCrop) -> bool:
        """Editing our CSV in a spreadsheet also rewrites numbers and dates that nobody touched."""
        in_our_table = record.exported_from is not None and record.exported_from.in_table
        is_open = in_our_table and boxes.is_labelled(crop) and not self._is_protected(crop)
        return is_open and is_reformatted(crop.label.text, record.text)

    def _plan_page(
        self, page: Page, labels: LabelledPage, in_lines: bool, is_exported: bool
    ) -> Plan:
        """The file's boxes take the place of the detector's, since its text was typed for them."""
        suggesting = self.options.use == Use.SUGGESTIONS
        whole = labels.complete and self.options.whole_pages and not suggesting
        gave_up = labels.marks_unreadable and labels.complete and not suggesting
        filed = boxes.numbered(labels, in_lines)
        old = list(page.crops.current().select_related("label").order_by("pk"))
        self._suggested = stored_predictions(self.options, old)
        rivals_of = boxes.rivals([box for box, _ in filed], old)
        staying = {crop for crop in old if self._is_protected(crop)}
        twins = boxes.twins([box for box, _ in filed], rivals_of, staying)
        in_the_way = staying - set(twins)
        staying.update(filter(None, twins))

        plan, entries = Plan(page=page), []
        # Crops that stay instead of one of the file's boxes. They take its place in the order.
        stand_ins = []
        # No page format has a box for a blank crop, so its absence from the file says nothing.
        displaced = {crop for crop in old if whole and not _is_blank(crop)}
        for position, ((box, is_line), rivals, twin) in enumerate(
            zip(filed, rivals_of, twins, strict=True)
        ):
            if not twin and in_the_way.intersection(rivals):
                self.report.count(Outcome.KEPT)
                staying.update(rivals)
                whole = whole and boxes.is_covered(box, rivals)
                stand_ins += [
                    Entry("", crop=crop, box=box, position=position)
                    for crop in rivals
                    if crop not in twins
                ]
                continue
            displaced.update(rivals)
            flag = Flag.UNREADABLE if gave_up and not box.text else ""
            entries.append(
                Entry(box.text, flag, twin, box, position, is_line, is_exported, box.confidence)
            )
            self._consider(plan, entries[-1], twin.is_blind if twin else page.split == Split.TEST)
        plan.retired = [crop for crop in old if crop in displaced and crop not in staying]
        plan.completes = whole and not page.is_complete
        if boxes.changes_layout(page, old, labels):
            plan.regions = labels.regions
        if plan.regions or any(entry.crop is None for entry in entries):
            plan.reordered = _reordered(entries + stand_ins, set(old) - set(plan.retired))
        self.report.count(Outcome.BOXES_RETIRED, len(plan.retired))
        self.report.count(Outcome.REPLACED, sum(map(_has_label, plan.retired)))
        self.report.count(Outcome.PAGES_COMPLETED, plan.completes)
        self.report.count(Outcome.LAYOUTS, bool(plan.regions))
        return plan

    def _consider(self, plan: Plan, entry: Entry, is_blind: bool) -> None:
        if entry.crop and entry.crop.pk in self._changed:
            return
        outcome = self._outcome(entry, is_blind)
        if entry.crop and outcome in (Outcome.NEW, Outcome.REPLACED):
            self._changed.add(entry.crop.pk)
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
        is_models = crop and _origin(crop) == Origin.MODEL
        if crop and is_models and entry.is_exported and crop.label.text == entry.text:
            return Outcome.SAME
        if crop and crop.reading == entry.text and entry.is_like(self._suggested.get(crop.pk)):
            return Outcome.SAME
        return Outcome.NEW

    def _is_protected(self, crop: Crop) -> bool:
        overrules = self.options.replace and self.options.use != Use.SUGGESTIONS
        return _has_label(crop) and not overrules


def stored_predictions(options: Options, crops: list[Crop]) -> dict[int, Prediction]:
    if not options.model:
        return {}
    stored = Prediction.objects.filter(crop__in=crops, model__name__iexact=options.model)
    return {prediction.crop_id: prediction for prediction in stored}


def _reordered(entries: list[Entry], remaining: set[Crop]) -> list[Crop]:
    """Crops take their place in the file's order, and those that it lacks follow on later lines."""
    first_free = max((entry.box.line for entry in entries if entry.box), default=-1) + 1
    others = remaining - {entry.crop for entry in entries}
    lowest = min((crop.line for crop in others), default=0)
    for crop in others:
        crop.line += first_free - lowest
    for entry in entries:
        if entry.crop and entry.box:
            entry.crop.line, entry.crop.position = entry.box.line, entry.position
    return list(remaining)


def _is_blank(crop: Crop) -> bool:
    return boxes.is_labelled(crop) and crop.label.flag == Flag.BLANK


def _has_label(crop: Crop) -> bool:
    """A model's label gives way to any other."""
    return _origin(crop) not in (None, Origin.MODEL)


def _origin(crop: Crop) -> str | None:
    return crop.label.origin if boxes.is_labelled(crop) else None
