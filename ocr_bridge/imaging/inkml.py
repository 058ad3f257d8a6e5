"""Reads the pen strokes of an InkML file, as https://www.w3.org/TR/InkML/ defines them.

Only the X and Y channels are used. Time, pressure and a pen's colour and width are not.
"""

import re
from collections.abc import Iterator

import numpy as np
from lxml import etree

from ocr_bridge import limits, xml_tree
from ocr_bridge.errors import BadFile
from ocr_bridge.imaging.ink_contexts import Contexts, Placing
from ocr_bridge.imaging.strokes import Stroke
from ocr_bridge.xml_tree import Element, local_name

# A value may be marked as explicit, a first difference or a second difference. A sign or a mark
# is enough to separate two values, as in `3-5` and `'23'43`.
EXPLICIT, FIRST_DIFFERENCE, SECOND_DIFFERENCE = "!", "'", '"'
NUMBER = r"#[0-9A-Fa-f]{1,16}|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
VALUE = re.compile(rf"""([!'"]?)\s*(?:([-+]?)\s*({NUMBER})|([TF*?]|NaN))\s*""")
LARGEST_COORDINATE = 1e15


def read_inkml(data: bytes) -> list[Stroke]:
    """The strokes that left ink, in the order written. Raises `BadFile` if there are none."""
    limits.check_ink_size(len(data))
    try:
        root = xml_tree.parse(data)
    except etree.XMLSyntaxError as error:
        raise BadFile(f"The InkML is not well-formed XML: {error.msg}.") from error
    if not (strokes := list(_strokes(root))):
        raise BadFile("The InkML holds no pen strokes.")
    # In black, a highlighter would strike out the words that it marks.
    writing = [stroke for stroke, is_highlight in strokes if not is_highlight]
    return writing or [stroke for stroke, _ in strokes]


def _strokes(root: Element) -> Iterator[tuple[Stroke, bool]]:
    """Each stroke, and whether a highlighter made it."""
    contexts = Contexts(root)
    # What is in <definitions> is drawn only if a <traceView> shows it.
    shown = {contexts.referenced(view, "traceDataRef") for view in root.iter("{*}traceView")}
    last_points: dict[Element | None, Stroke] = {}
    for element in root.iter("{*}trace", "{*}context", "{*}traceFormat"):
        if local_name(element) != "trace":
            if element.getparent() is root:
                contexts.make_current(element)
            continue
        family = [element, *element.iterancestors()]
        hidden = "definitions" in map(local_name, family) and shown.isdisjoint(family)
        if hidden or element.get("type") == "penUp" or not (element.text or "").strip():
            continue
        stroke = _decode(element.text or "", contexts.placing(family))
        last_points[element] = stroke[-1:]
        if (before := last_points.get(contexts.referenced(element, "priorRef"))) is not None:
            stroke = np.vstack([before, stroke])
        yield stroke, contexts.is_highlighter(family)


def _decode(trace: str, placing: Placing) -> Stroke:
    points = [_values(point) for point in map(str.strip, trace.split(",")) if point]
    if not points or min(map(len, points)) <= max(placing.columns):
        raise BadFile("A point in the InkML lacks its X or its Y.")
    channels = [list(_undo_differences([p[column] for p in points])) for column in placing.columns]
    with np.errstate(all="ignore"):
        stroke: Stroke = (placing.matrix @ np.array([*channels, [1.0] * len(points)])).T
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
