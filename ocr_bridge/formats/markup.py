"""What PAGE, ALTO and hOCR share."""

import re
from collections.abc import Sequence
from typing import TypeAlias

from lxml import etree

from ocr_bridge.errors import BadFile
from ocr_bridge.formats.geometry import direction, pixels, points_of
from ocr_bridge.formats.source import Source
from ocr_bridge.page import Point

Element: TypeAlias = etree._Element

SOFTWARE = "DropTurk"
FORBIDDEN = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def parse(source: Source) -> Element:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True)
    try:
        root = etree.fromstring(source.data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise BadFile(f"{source.name} is not well-formed XML: {error.msg}.") from error
    declarations = root.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise BadFile(f"{source.name} declares XML entities, which are not loaded. Write them out.")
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


def points_text(points: Sequence[Point]) -> str:
    return " ".join(f"{x},{y}" for x, y in pixels(points))


def parse_points(text: str) -> list[Point]:
    return points_of(text.replace(",", " ").split())


def baseline_direction(text: str) -> Point:
    """Older ALTO gives a baseline as one height, and it may be missing: both mean level."""
    points = parse_points(text) if len(text.split()) > 1 else [(0.0, 0.0)]
    return direction(points[0], points[-1])
