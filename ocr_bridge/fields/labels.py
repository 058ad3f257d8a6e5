"""Files of labelled values, and the schema that they imply."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from ocr_bridge.errors import BadFile
from ocr_bridge.fields.alignment import likeness, locate
from ocr_bridge.fields.features import DECIMAL
from ocr_bridge.fields.parsing import parse
from ocr_bridge.fields.schema import MAX_FIELDS, PRESETS, FieldSpec, FieldType, Schema, Value
from ocr_bridge.fields.tokens import tokens_of
from ocr_bridge.formats.names import ImageIndex, files_under, is_image
from ocr_bridge.formats.source import Source
from ocr_bridge.formats.text import clean, parse_json
from ocr_bridge.page import Page, box_of, quad_of, turned

# A field is given a type if this share of its values has it.
MOSTLY = 0.8
# The fewest labelled pages that a model can be learnt from.
MIN_PAGES = 5


class LabelledDocument(msgspec.Struct, frozen=True):
    """Pages as they were read, and every value that they hold."""

    pages: list[Page]
    values: list[Value]


def parse_labels(text: str, where: str) -> dict[str, list[Value]]:
    """Each file's values: a list with boxes, or an object such as {"total": "4.20"} without."""
    if text.lstrip().startswith("["):
        raise BadFile(
            f"{where}: Expected `object` with a key for each file, got a list. "
            "An export from Label Studio is imported on a template's page in DropTurk."
        )
    parse_json(text, dict[str, msgspec.Raw], where)  # The next parser lets more mistakes pass.
    try:
        # A number stays as it was written, so that 4.20 is looked for and not 4.2.
        files = json.loads(text, parse_float=str, object_pairs_hook=_once_each)
    except (ValueError, RecursionError) as error:
        raise BadFile(f"{where}: {error}.") from None
    return {name: _values(given, f"{where}, under {name}") for name, given in files.items()}


def load_labels(pages: Path, labels: Path) -> dict[Path, list[Value]]:
    """The values of each labelled file in the folder `pages`."""
    if not pages.is_dir():
        raise BadFile(f"{pages} is not a folder of pages.")
    index = ImageIndex((file, file) for file in files_under(pages) if is_image(file))
    found: dict[Path, list[Value]] = {}
    for name, values in parse_labels(Source.at(labels).text, str(labels)).items():
        try:
            file = index.find(name)
        except BadFile as error:
            raise BadFile(f"{labels} does not fit {pages}: {error}.") from None
        if file in found:
            raise BadFile(f"{labels} has two entries for {file.name}.")
        found[file] = values
    if not any(found.values()):
        raise BadFile(f"{labels} holds no values.")
    return found


def upright(values: Sequence[Value], pages: Sequence[Page]) -> list[Value]:
    """Boxes drawn on an image that lay on its side, moved to where they are on the upright page.

    Other tools draw on the image as it lay, and `ocr-bridge fields` on the upright page, so the
    boxes are turned only if more of them then cover text.
    """
    result = list(values)
    for page in (page for page in pages if page.rotation and page.words):
        size = (page.height, page.width) if page.rotation % 180 else (page.width, page.height)
        boxes = {i: v.box for i, v in enumerate(values) if v.box and v.page == page.number}
        moved = {
            index: replace(values[index], box=box_of(turned(quad_of(*box), page.rotation, *size)))
            for index, box in boxes.items()
        }
        if _likeness(list(moved.values()), page) > _likeness([values[i] for i in boxes], page):
            result = [moved.get(index, value) for index, value in enumerate(result)]
    return result


def _likeness(values: Sequence[Value], page: Page) -> float:
    tokens = tokens_of(page)
    found = zip(values, locate(values, tokens), strict=True)
    return sum(likeness(value.text, tokens, *runs) for value, runs in found)


def load_schema(name: str) -> Schema:
    """A preset, or a JSON file."""
    return PRESETS.get(name) or parse_json(Source.at(Path(name)).text, Schema, name)


def infer_schema(documents: Sequence[Sequence[Value]]) -> Schema:
    """Types follow the values. Fields that repeat on the same rows make up a line item."""
    texts: dict[str, list[str]] = defaultdict(list)
    for value in (value for values in documents for value in values):
        texts[value.field].append(value.text)
    if len(texts) > MAX_FIELDS:
        raise BadFile(f"The labels have {len(texts):,} fields, and {MAX_FIELDS} is the most.")
    repeated = {name for name in texts if _repeats(name, documents)}
    grouped = {name for name in repeated if _stands_beside(name, repeated - {name}, documents)}
    try:
        return Schema(
            tuple(
                FieldSpec(name, _type_of(own), name in repeated, "line_item" * (name in grouped))
                for name, own in texts.items()
            )
        )
    except ValueError as error:
        raise BadFile(f"{error} among the labels' fields, in different case.") from None


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON parsers keep only the last value of a key that comes twice."""
    if twice := [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]:
        raise ValueError(f"“{twice[0]}” comes twice in one object. Put its values in one list")
    return dict(pairs)


def _values(given: object, where: str) -> list[Value]:
    try:
        entries = list(_flattened(given, "", {})) if isinstance(given, dict) else given
        values = msgspec.convert(entries, list[_Label], strict=False)
    except (ValueError, RecursionError) as error:
        raise BadFile(f"{where}: {error}.") from None
    return [label.value() for label in values if label.text is not None and clean(str(label.text))]


class _Label(msgspec.Struct):
    field: str
    text: str | int | None
    box: tuple[float, float, float, float] | None = None
    page: int = 1

    def __post_init__(self) -> None:
        self.field = clean(self.field)
        msgspec.convert({"field": self.field, "text": "", "page": self.page}, Value)
        if self.box and not all(-1e6 < self.box[i] <= self.box[i + 2] < 1e6 for i in (0, 1)):
            raise ValueError("A box is left, top, right and bottom, in pixels")
        if self.box and 0 < max(self.box) <= 1:
            raise ValueError("A box is in pixels, not in shares of the page")

    def value(self) -> Value:
        text = " ".join(clean(str(self.text)).split())
        if not self.box:
            return Value(self.field, text, page=self.page)
        left, top, right, bottom = map(round, self.box)
        return Value(self.field, text, (left, top, right, bottom), self.page)


def _flattened(given: dict[str, Any], key: str, homes: dict[str, str]) -> Iterator[dict[str, Any]]:
    """`given` stands under `key`. `homes` has the key under which each field was first seen."""
    if "text" in given and ("field" in given or isinstance(given.get("box"), list)):
        yield {"field": key} | given  # It is one value, as the list form writes it.
        return
    for field, held in given.items():
        for item in held if isinstance(held, list) else [held]:
            if isinstance(item, dict):
                yield from _flattened(item, field, homes)
            elif item is not None:
                if homes.setdefault(field, key) != key:
                    raise ValueError(
                        f"“{field}” is both inside and outside “{key or homes[field]}”, and would "
                        "be learnt as one field. Give each a name of its own"
                    )
                yield {"field": field, "text": item}


def _type_of(texts: Sequence[str]) -> FieldType:
    def mostly(marks: Sequence[object]) -> bool:
        return sum(map(bool, marks)) >= MOSTLY * len(texts)

    if mostly([parse("date", text) for text in texts]):
        return "date"
    figures = [text for text in texts if sum(map(str.isalpha, text)) <= 3 and parse("number", text)]
    if mostly([DECIMAL.search(text) for text in figures]):
        return "amount"
    # A long run of digits, or one that starts with 0, is a code and must stay as it is written.
    counts = [text for text in figures if len(text) <= 4 and not text.startswith("0")]
    return "number" if mostly(counts) else "text"


def _repeats(name: str, documents: Sequence[Sequence[Value]]) -> bool:
    """A field that only sometimes takes a second line or is printed twice does not repeat."""
    counts = [len({v.box or v.text for v in values if v.field == name}) for values in documents]
    sizes = Counter(count >= 3 for count in counts if count)
    return sizes[True] >= 0.3 * sizes.total()


def _stands_beside(name: str, others: set[str], documents: Sequence[Sequence[Value]]) -> bool:
    marks = []
    for values in documents:
        rivals = [(v.page, v.box) for v in values if v.field in others and v.box]
        marks += [
            any(page == v.page and box[1] < v.box[3] and box[3] > v.box[1] for page, box in rivals)
            for v in values
            if v.field == name and v.box
        ]
    return sum(marks) > len(marks) / 2
