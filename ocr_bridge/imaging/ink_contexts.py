"""What an InkML file says about its traces: which values are X and Y, and how they are placed."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ocr_bridge.errors import BadFile
from ocr_bridge.xml_tree import Element, local_name

XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
# A context holds each of these, or names it in an attribute such as `brushRef`.
PARTS = "inkSource", "traceFormat", "canvas", "canvasTransform", "brush"
AXES = "X", "Y"
# Office and OneNote draw a highlighter's stroke behind the writing.
HIGHLIGHTER = "{*}brushProperty[@name='rasterOp'][@value='maskPen']"


class Placing(NamedTuple):
    """`columns` finds X and Y among a point's values, and `matrix` takes (X, Y, 1) to the page.

    A channel's stated resolution is left out. Office states the tablet's, which may differ between
    X and Y, and then writes both in hundredths of a millimetre.
    """

    columns: list[int]
    matrix: NDArray[np.float64]


class Contexts:
    """Is told of the file's top-level elements in order, since each applies to what follows."""

    def __init__(self, root: Element) -> None:
        self._by_id = {
            name: element
            for element in root.iter("{*}*")
            if (name := element.get(XML_ID) or element.get("id"))
        }
        self._current: dict[str, Element] = {}
        self._parts: dict[Element | None, dict[str, Element]] = {None: {}}
        self._placings: dict[tuple[Element | None, ...], Placing] = {}

    def referenced(self, element: Element, attribute: str) -> Element | None:
        return self._by_id.get(element.get(attribute, "").removeprefix("#"))

    def make_current(self, element: Element) -> None:
        name = local_name(element)
        self._current |= self._parts_of(element) if name == "context" else {name: element}
        self.placing([])  # A broken context is named even if no trace follows it.

    def placing(self, family: list[Element]) -> Placing:
        """For a trace, given with its ancestors."""
        key = tuple(map(self._in_force(family).get, ("traceFormat", "canvas", "canvasTransform")))
        if key not in self._placings:
            self._placings[key] = self._placing(*key)
        return self._placings[key]

    def is_highlighter(self, family: list[Element]) -> bool:
        own = (self.referenced(member, "brushRef") for member in family)
        brush = _first([*own, self._in_force(family).get("brush")])
        return brush is not None and brush.find(HIGHLIGHTER) is not None

    def _in_force(self, family: list[Element]) -> dict[str, Element]:
        parts = dict(self._current)
        for member in reversed(family):
            parts |= self._parts_of(self.referenced(member, "contextRef"))
        return parts

    def _parts_of(self, context: Element | None) -> dict[str, Element]:
        """Those that it states, takes from its ink source or inherits."""
        heirs: dict[Element, None] = {}
        ancestor = context
        while ancestor not in self._parts and ancestor not in heirs:
            heirs[ancestor] = None
            ancestor = self.referenced(ancestor, "contextRef")
        parts = self._parts.get(ancestor, {})
        for heir in reversed(heirs):
            own = {name: self._part(heir, name) for name in PARTS}
            if own["traceFormat"] is None:
                own["traceFormat"] = self._part(own["inkSource"], "traceFormat")
            stated = {name: part for name, part in own.items() if part is not None}
            parts = self._parts[heir] = parts | stated
        return parts

    def _part(self, holder: Element | None, name: str) -> Element | None:
        if holder is None:
            return None
        return _first([holder.find("{*}" + name), self.referenced(holder, name + "Ref")])

    def _placing(
        self, trace_format: Element | None, canvas: Element | None, transform: Element | None
    ) -> Placing:
        source = _channels(trace_format)
        columns = [list(source).index(axis) for axis in AXES]
        mapping = self._part(transform, "mapping")
        if mapping is None or mapping.get("type", "unknown") in ("identity", "unknown"):
            return Placing(columns, _directed(np.eye(2, 3), source))
        target = _channels(self._part(canvas, "traceFormat"))
        return Placing(columns, _directed(_affine(mapping, source, target), target))


def _first(elements: Iterable[Element | None]) -> Element | None:
    return next((element for element in elements if element is not None), None)


def _channels(trace_format: Element | None) -> dict[str, int]:
    """Each channel's name, with -1 if it grows leftward or upward."""
    if trace_format is None:
        return dict.fromkeys(AXES, 1)
    channels = {
        channel.get("name", str(position)): -1 if channel.get("orientation") == "-ve" else 1
        for position, channel in enumerate(trace_format.iterfind("{*}channel"))
    }
    if not channels.keys() >= set(AXES):
        raise BadFile("The InkML's trace format has no X and Y channels.")
    return channels


def _directed(matrix: NDArray[np.float64], channels: dict[str, int]) -> NDArray[np.float64]:
    return matrix * np.array([[channels[axis]] for axis in AXES])


def _affine(mapping: Element, source: Iterable[str], target: Iterable[str]) -> NDArray[np.float64]:
    """It has a row for each target channel, and a column for each source and then the shift."""
    # The standard's drafts, which IAMonDo follows, called the element <matrix>.
    text = mapping.findtext("{*}affine") or mapping.findtext("{*}matrix") or ""
    across, down = _bound(mapping, "source") or [*source], _bound(mapping, "target") or [*target]
    try:
        table = np.array([row.split() for row in text.split(",") if row.strip()], np.float64)
        rows = table[[down.index(axis) for axis in AXES]]
        weights, shift = rows[:, :-1], rows[:, -1]
        return np.column_stack([*(weights[:, across.index(axis)] for axis in AXES), shift])
    except (ValueError, IndexError):
        raise BadFile(
            f"The InkML's canvas transform on line {mapping.sourceline} is not an affine matrix "
            "for X and Y, so the strokes cannot be placed."
        ) from None


def _bound(mapping: Element, side: str) -> list[str]:
    return [bind.get(side) for bind in mapping.iterfind(f"{{*}}bind[@{side}]")]
