"""What PAGE, ALTO and hOCR share."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from lxml import etree

from ocr_bridge import xml_tree
from ocr_bridge.errors import BadFile
from ocr_bridge.formats.geometry import pixels, points_of
from ocr_bridge.formats.regions import Outline, Region
from ocr_bridge.formats.source import Source
from ocr_bridge.page import Point
from ocr_bridge.xml_tree import Element

SOFTWARE = "DropTurk"
XSI = "http://www.w3.org/2001/XMLSchema-instance"
VALID_ID = re.compile(r"[A-Za-z_][\w.-]*", re.ASCII)
FORBIDDEN = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def parse(source: Source) -> Element:
    try:
        root = xml_tree.parse(source.data)
    except etree.XMLSyntaxError as error:
        raise BadFile(f"{source.name} is not well-formed XML: {error.msg}.") from error
    declarations = root.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise BadFile(f"{source.name} declares XML entities, which are not loaded. Write them out.")
    return root


def new_root(namespace: str, tag: str, schema: str, **attributes: str) -> Element:
    """eScriptorium refuses a file that does not say where its schema is."""
    root = etree.Element(f"{{{namespace}}}{tag}", attributes, nsmap={None: namespace, "xsi": XSI})
    root.set(f"{{{XSI}}}schemaLocation", f"{namespace} {schema}")
    return root


def serialise(root: Element, doctype: str | None = None) -> bytes:
    return etree.tostring(
        root, encoding="UTF-8", xml_declaration=True, pretty_print=True, doctype=doctype
    )


def add(parent: Element, tag: str, text: str | None = None, /, **attributes: object) -> Element:
    """A child in its parent's namespace."""
    namespace = parent.tag[: parent.tag.index("}") + 1]
    child = etree.SubElement(parent, namespace + tag, {k: str(v) for k, v in attributes.items()})
    child.text = text
    return child


def writable(text: str) -> str:
    """XML cannot hold control characters, even escaped. Text with one counts as no text."""
    return "" if FORBIDDEN.search(text) else text


class Ids:
    """Gives out the ids of one file. An element keeps its own if that is valid and still free."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._counts: Counter[str] = Counter()

    def claim(self, own: str, prefix: str) -> str:
        while own in self._taken or not VALID_ID.fullmatch(own):
            self._counts[prefix] += 1
            own = f"{prefix}{self._counts[prefix]}"
        self._taken.add(own)
        return own


def points_text(points: Sequence[Point], between: str = ",") -> str:
    return " ".join(f"{x}{between}{y}" for x, y in pixels(points))


def parse_points(element: Element, text: str) -> Outline:
    """Raises `ValueError`, naming the element's line, unless the text is empty or coordinates."""
    numbers = re.sub(r"[,()]", " ", text).split()
    try:
        return tuple(points_of(numbers)) if numbers else ()
    except ValueError as error:
        raise ValueError(f"line {element.sourceline}: {error}") from error


def in_reading_order(regions: Iterable[Region], ids: Sequence[str]) -> list[Region]:
    """Regions that the order does not list come last, as they stood in the file."""
    rank = {key: index for index, key in enumerate(dict.fromkeys(ids))}
    return sorted(regions, key=lambda region: rank.get(region.id, len(rank)))
