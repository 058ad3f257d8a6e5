"""Reads the pen strokes of an InkML file, as https://www.w3.org/TR/InkML/ defines them.

Only the X and Y channels are used. Time, pressure, brushes and canvas transforms are not.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
from lxml import etree

from ocr_bridge import limits
from ocr_bridge.errors import BadFile
from ocr_bridge.imaging.strokes import Stroke

Element: TypeAlias = etree._Element

XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
# A value may be marked as explicit, a first difference or a second difference. A sign or a mark
# is enough to separate two values, as in `3-5` and `'23'43`.
EXPLICIT, FIRST_DIFFERENCE, SECOND_DIFFERENCE = "!", "'", '"'
VALUE = re.compile(
    r"""([!'"]?)\s*(?:(-?)\s*(#[0-9A-Fa-f]{1,16}|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|([TF*?]))\s*"""
)
LARGEST_COORDINATE = 1e15


class Axis(NamedTuple):
    """Which of a point's values is this coordinate, and -1 if it grows leftward or upward."""

    position: int
    sign: int


TraceFormat: TypeAlias = tuple[Axis, Axis]
DEFAULT_FORMAT = Axis(0, 1), Axis(1, 1)


def read_inkml(data: bytes) -> list[Stroke]:
    """The strokes that left ink, in the order written. Raises `BadFile` if there are none."""
    limits.check_ink_size(len(data))
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True)
    try:
        root = etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise BadFile(f"The InkML is not well-formed XML: {error.msg}.") from error
    if strokes := list(_Ink(root).strokes()):
        return strokes
    raise BadFile("The InkML holds no pen strokes.")


class _Ink:
    def __init__(self, root: Element) -> None:
        self._root = root
        self._by_id = {
            name: element
            for element in root.iter("{*}*")
            if (name := element.get(XML_ID) or element.get("id"))
        }
        self._current_format = DEFAULT_FORMAT

    def strokes(self) -> Iterator[Stroke]:
        # What is in <definitions> is drawn only if a <traceView> shows it.
        views = self._root.iter("{*}traceView")
        shown = {self._referenced(view, "traceDataRef") for view in views}
        last_points: dict[Element | None, Stroke] = {}
        for element in self._root.iter("{*}trace", "{*}context", "{*}traceFormat"):
            if _name(element) != "trace":
                if element.getparent() is self._root:
                    self._current_format = self._format_of(element) or self._current_format
                continue
            family = [element, *element.iterancestors()]
            hidden = "definitions" in map(_name, family) and shown.isdisjoint(family)
            if hidden or element.get("type") == "penUp" or not (element.text or "").strip():
                continue
            contexts = (self._referenced(member, "contextRef") for member in family)
            trace_format = next(filter(None, map(self._format_of, contexts)), self._current_format)
            stroke = _decode(element.text or "", trace_format)
            last_points[element] = stroke[-1:]
            before = last_points.get(self._referenced(element, "priorRef"))
            yield stroke if before is None else np.vstack([before, stroke])

    def _referenced(self, element: Element, attribute: str) -> Element | None:
        return self._by_id.get(element.get(attribute, "").removeprefix("#"))

    def _format_of(self, element: Element | None) -> TraceFormat | None:
        """The format that a context states, takes from its ink source or inherits."""
        seen = set()
        while element is not None and element not in seen:
            seen.add(element)
            references = (self._referenced(element, r) for r in ("traceFormatRef", "inkSourceRef"))
            for holder in (element.find("{*}traceFormat"), *references, element):
                if holder is not None and (found := list(holder.iter("{*}traceFormat"))):
                    return _axes(found[0])
            element = self._referenced(element, "contextRef")
        return None


def _name(element: Element) -> str:
    return etree.QName(element).localname


def _axes(trace_format: Element) -> TraceFormat:
    axes = {
        channel.get("name"): Axis(position, -1 if channel.get("orientation") == "-ve" else 1)
        for position, channel in enumerate(trace_format.iterfind("{*}channel"))
    }
    if "X" not in axes or "Y" not in axes:
        raise BadFile("The InkML's trace format has no X and Y channels.")
    return axes["X"], axes["Y"]


def _decode(trace: str, trace_format: TraceFormat) -> Stroke:
    points = [_values(point) for point in map(str.strip, trace.split(",")) if point]
    if not points or min(map(len, points)) <= max(axis.position for axis in trace_format):
        raise BadFile("A point in the InkML lacks its X or its Y.")
    channels = [
        [axis.sign * value for value in _undo_differences([p[axis.position] for p in points])]
        for axis in trace_format
    ]
    stroke = np.array(channels).T
    if not (np.abs(stroke) < LARGEST_COORDINATE).all():
        raise BadFile("A point in the InkML is too far away to draw.")
    return stroke


def _values(point: str) -> list[tuple[str, ...]]:
    values, position = [], 0
    while position < len(point):
        if not (match := VALUE.match(point, position)):
            raise BadFile(f"The InkML has {point[:20]!r} where a point's numbers should be.")
        values.append(match.groups(""))
        position = match.end()
    return values


def _undo_differences(values: list[tuple[str, ...]]) -> Iterator[float]:
    """One channel's positions. A mark holds until the next, and `*` repeats the last value."""
    mode, position, velocity, acceleration = EXPLICIT, 0.0, 0.0, 0.0
    for mark, sign, digits, symbol in values:
        mode = mark or mode
        if symbol == "*":
            number = {EXPLICIT: position, FIRST_DIFFERENCE: velocity}.get(mode, acceleration)
        elif symbol:
            raise BadFile(f"The InkML has {symbol!r} where an X or a Y should be.")
        else:
            number = float.fromhex(sign + digits[1:]) if digits[0] == "#" else float(sign + digits)
        step = {EXPLICIT: number - position, FIRST_DIFFERENCE: number}.get(mode, velocity + number)
        position, velocity, acceleration = position + step, step, step - velocity
        yield position
