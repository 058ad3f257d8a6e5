"""Label Studio's JSON. One word is several results that share an id; places are in percent."""

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

import msgspec

from ocr_bridge.errors import BadFile
from ocr_bridge.formats.bundle import Bundle
from ocr_bridge.formats.geometry import checked, corners
from ocr_bridge.formats.names import is_image
from ocr_bridge.formats.records import ExportPage, LabelledCrop, LabelledPage, Labels
from ocr_bridge.formats.source import Source
from ocr_bridge.formats.text import clean, confidence_of, parse_json
from ocr_bridge.page import Page, Quad, Word

FILE = "tasks.json"
TRANSCRIPTION_FIELD = re.compile(r"transcri.*|text", re.IGNORECASE)
CONFIG = b"""\
<View>
  <Image name="image" value="$ocr"/>
  <Rectangle name="bbox" toName="image"/>
  <Polygon name="poly" toName="image"/>
  <TextArea name="transcription" toName="image" editable="true" perRegion="true"/>
</View>
"""
# Label Studio serves a local file only from below a storage folder of the project, and refuses
# the document root itself as such a folder.
STEPS = (
    "Start Label Studio with `LABEL_STUDIO_LOCAL_FILES_SERVING_ENABLED=true` and "
    "`LABEL_STUDIO_LOCAL_FILES_DOCUMENT_ROOT` set to this folder's absolute path.",
    "Create a project, and paste `config.xml` as its labelling interface.",
    "Under Settings > Cloud Storage, add a Local files source for each of the folders `train`, "
    "`test` and `partial` that is here. Save each one without syncing it.",
    "Import `tasks.json`.",
)


class _Value(msgspec.Struct):
    x: float | None = None
    y: float = 0
    width: float = 0
    height: float = 0
    rotation: float = 0
    points: list[tuple[float, float]] = []
    text: list[str] | str = []
    labels: list[str] = []
    rectanglelabels: list[str] = []
    polygonlabels: list[str] = []


class _Result(msgspec.Struct):
    type: str = ""
    id: str | int = ""
    from_name: str = ""
    score: float | None = None
    original_width: float = 0
    original_height: float = 0
    value: _Value = msgspec.field(default_factory=_Value)


class _Annotation(msgspec.Struct):
    result: list[_Result] = []
    was_cancelled: bool = False
    ground_truth: bool = False
    score: float | None = None


class _Task(msgspec.Struct):
    data: dict[str, Any] | None = None
    annotations: list[_Annotation] = []
    # An export may list only the ids of a task's predictions.
    predictions: list[_Annotation | int] = []


def read(source: Source, predictions: bool = False) -> Labels:
    """With `predictions`, a task's last prediction is taken where it has one."""
    labels = Labels()
    for where, data, chosen in _tasks(source.text, source.name, predictions):
        if not chosen or not chosen.result:
            labels.skipped.append(f"{where}: nobody has annotated it.")
            continue
        with _problems_at(where):
            _add_task(labels, _image(data), chosen, where)
    return labels


def labelled_regions(
    text: str, name: str
) -> Iterator[tuple[Path, tuple[float, float], list[tuple[str, str, Quad | None]]]]:
    """Each annotated task's image and its size, and each region's label, text and corners."""
    for where, data, chosen in _tasks(text, name, predictions=False):
        if not chosen:
            continue
        texts = {each.id: _text(each.value) for each in chosen.result if each.type == "textarea"}
        size, regions = (0.0, 0.0), []
        with _problems_at(where):
            for each in chosen.result:
                value = each.value
                for label in value.labels or value.rectanglelabels or value.polygonlabels:
                    size = each.original_width, each.original_height
                    quad = _quad(each) if value.width or value.points else None
                    regions.append((label, texts.get(each.id, ""), quad))
            if texts and not regions:
                raise ValueError("none of its regions has a label that names a field")
            image = _image(data)
        yield image, size, regions


def _tasks(
    text: str, name: str, predictions: bool
) -> Iterator[tuple[str, dict[str, Any], _Annotation | None]]:
    """Of a task's annotations, the one marked as ground truth counts, or else the last."""
    for number, task in enumerate(parse_json(text, list[_Task], name), 1):
        where = f"{name}, task {number}"
        if task.data is None:
            raise BadFile(f"{where} has no “data”. Export from Label Studio as JSON, not JSON-MIN.")
        predicted = [each for each in task.predictions if isinstance(each, _Annotation)]
        done = predicted if predictions and predicted else task.annotations
        latest_first = (each for each in reversed(done) if not each.was_cancelled)
        chosen = max(
            latest_first, key=lambda each: (bool(each.result), each.ground_truth), default=None
        )
        yield where, task.data, chosen


@contextmanager
def _problems_at(where: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise BadFile(f"{where}: {error}.") from error


def _add_task(labels: Labels, image: Path, chosen: _Annotation, where: str) -> None:
    results = chosen.result
    typed = [each for each in results if each.type == "textarea"]
    fields = sorted({each.from_name for each in typed})
    if len(fields) > 1:
        # The others are notes, such as a field for comments beside the transcription.
        named = [name for name in fields if TRANSCRIPTION_FIELD.fullmatch(name)]
        if len(named) != 1:
            labels.skipped.append(
                f"{where}: any of the fields {', '.join(fields)} could be the text. "
                "Name one of them “transcription”."
            )
            return
        typed = [each for each in typed if each.from_name in named]
    texts = {each.id: _text(each.value) for each in typed}
    sure = {r.id: confidence_of(chosen.score if r.score is None else r.score) for r in typed}
    regions = {each.id: each for each in results if each.value.x is not None or each.value.points}
    if regions and (loose := [text for key, text in texts.items() if key not in regions and text]):
        labels.skipped.append(
            f"{where}: the text “{loose[0][:40]}” belongs to no box. "
            'Set perRegion="true" on the TextArea, and type it for its box.'
        )
    elif regions:
        words = [
            Word(texts.get(key, ""), _quad(region), sure.get(key, 1.0), line)
            for line, (key, region) in enumerate(regions.items())
        ]
        first = next(iter(regions.values()))
        size = first.original_width, first.original_height
        labels.pages.append(LabelledPage.of(image, words, size=size, where=where))
    elif len(texts) == 1:
        ((key, text),) = texts.items()
        labels.crops.append(LabelledCrop(image, clean(text), where=where, confidence=sure[key]))
    else:
        labels.skipped.append(f"{where}: it has {len(texts)} transcriptions and no boxes.")


def _text(value: _Value) -> str:
    return value.text if isinstance(value.text, str) else " ".join(value.text)


def _image(data: dict[str, Any]) -> Path:
    for value in (data.get("ocr"), data.get("image"), *data.values()):
        if isinstance(value, str):
            address = urlsplit(value)
            local_file = parse_qs(address.query).get("d")
            if is_image(image := Path(local_file[0] if local_file else unquote(address.path))):
                return image
    raise ValueError("its data names no image")


def _quad(region: _Result) -> Quad:
    value, across, down = region.value, region.original_width / 100, region.original_height / 100
    if min(across, down) <= 0:
        raise ValueError("a box lacks original_width and original_height")
    if value.x is None:
        outline = [(x * across, y * down) for x, y in value.points]
    else:
        width, height = value.width * across, value.height * down
        outline = [*_rectangle(value.x * across, value.y * down, width, height, value.rotation)]
    return corners(checked(outline))


def _rectangle(x: float, y: float, width: float, height: float, degrees: float) -> Quad:
    """The turn is clockwise, about the corner (x, y)."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    right = x + width * cos, y + width * sin
    dx, dy = -height * sin, height * cos
    return (x, y), right, (right[0] + dx, right[1] + dy), (x + dx, y + dy)


def write(pages: Iterable[ExportPage], bundle: Bundle) -> None:
    bundle.add("config.xml", CONFIG)
    for out in pages:
        path = f"{out.folder}/{out.name}"
        words = enumerate(out.page.words, 1)
        results = [each for n, word in words for each in _results(f"w{n}", word, out.page)]
        task = {
            "data": {
                "ocr": f"/data/local-files/?d={path}",
                "split": out.split,
                "complete": out.complete,
            },
            "annotations": [{"result": results}],
        }
        bundle.add(path, out.image)
        bundle.append_json(FILE, msgspec.json.encode(task), b"[]")


def _results(key: str, word: Word, page: Page) -> list[dict[str, object]]:
    (x, y), right, _, bottom = word.quad
    width, height = math.dist((x, y), right), math.dist((x, y), bottom)
    degrees = math.degrees(math.atan2(right[1] - y, right[0] - x)) % 360
    across, down = 100 / page.width, 100 / page.height
    place: dict[str, object]
    if max(map(math.dist, word.quad, _rectangle(x, y, width, height, degrees))) <= 1:
        kind, tool = "rectangle", "bbox"
        place = {"x": x * across, "y": y * down, "width": width * across, "height": height * down}
        place["rotation"] = degrees
    else:
        kind, tool = "polygon", "poly"
        place = {"points": [(x * across, y * down) for x, y in word.quad], "closed": True}
    parts = [(kind, tool, place)]
    if word.text:
        parts.append(("textarea", "transcription", place | {"text": [word.text]}))
    common = {"id": key, "to_name": "image", "image_rotation": 0}
    size = {"original_width": page.width, "original_height": page.height}
    return [common | size | {"type": t, "from_name": f, "value": v} for t, f, v in parts]
