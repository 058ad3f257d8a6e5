"""ALTO. Reads any version and writes 4.2. A `String` with empty `CONTENT` has no usable label."""

import math
from collections.abc import Iterable
from pathlib import Path

from ocr_bridge.errors import BadFile
from ocr_bridge.formats import markup
from ocr_bridge.formats.arranging import arranged
from ocr_bridge.formats.bundle import Bundle
from ocr_bridge.formats.geometry import ACROSS, corners, enclosing, pixels
from ocr_bridge.formats.markup import Ids, add, writable
from ocr_bridge.formats.records import ExportPage, LabelledPage, Labels, page_stem
from ocr_bridge.formats.regions import (
    TEXT,
    FiledLine,
    Line,
    Outline,
    Region,
    lines_of,
    placed,
    slope_of,
)
from ocr_bridge.formats.source import Source
from ocr_bridge.formats.text import confidence_of
from ocr_bridge.page import Page, Word, box_of, quad_of
from ocr_bridge.xml_tree import Element, local_name

NAMESPACE = "http://www.loc.gov/standards/alto/ns-v4#"
# The latest version in eScriptorium's list of accepted schemas. It is valid 4.4 as well.
SCHEMA = "http://www.loc.gov/standards/alto/v4/alto-4-2.xsd"
SOFT_HYPHEN = "\xad"
PLACE = ("HPOS", "VPOS", "WIDTH", "HEIGHT")
# ALTO's blocks under PAGE's names. Every other kind of region is written as an illustration.
KINDS = {"TextBlock": TEXT, "Illustration": "Image", "GraphicalElement": "Separator"}
BLOCKS = {kind: tag for tag, kind in KINDS.items()}


def read(root: Element, source: Source) -> Labels:
    name = root.findtext("{*}Description/{*}sourceImageInformation/{*}fileName", "").strip()
    unit = root.findtext("{*}Description/{*}MeasurementUnit", "mm10").strip()
    order = [ref.get("REF", "") for ref in root.iterfind("{*}ReadingOrder//{*}ElementRef")]
    reader, labels = _Reader(root, source), Labels()
    for number, page in enumerate(root.iterfind("{*}Layout/{*}Page"), 1):
        try:
            size, *_ = _measures(page, ("WIDTH", "HEIGHT"))
            regions, skipped = placed(
                [reader.region(each) for each in page.iter() if _is_block(each)]
            )
        except ValueError as error:
            raise BadFile(f"{source.name}, {error}.") from error
        if min(size) <= 0 and unit != "pixel":
            raise BadFile(
                f"{source.where(page.sourceline)}: the page is measured in {unit}, "
                "so it needs WIDTH and HEIGHT."
            )
        labels.skipped += skipped
        labelled = LabelledPage.of_regions(
            Path(name or source.stem),
            markup.in_reading_order(regions, order),
            complete=not skipped,
            size=size if min(size) > 0 else None,
            number=number,
            where=source.name,
            id=page.get("ID", ""),
        )
        labels.pages.append(labelled)
    return labels


class _Reader:
    def __init__(self, root: Element, source: Source) -> None:
        self._source = source
        self._types = {tag.get("ID"): tag.get("LABEL", "") for tag in root.iterfind("{*}Tags/*")}

    def region(self, block: Element) -> tuple[Region, list[FiledLine]]:
        kind = KINDS.get(local_name(block), TEXT)
        outline = () if local_name(block) not in KINDS else _outline(block)
        region = Region((), block.get("ID", ""), kind, self._type(block), outline)
        return region, [self._line(line) for line in block.iterfind("{*}TextLine")]

    def _line(self, element: Element) -> FiledLine:
        # Older ALTO gives a baseline as one height, which says nothing of its direction.
        stated = element.get("BASELINE", "")
        baseline = markup.parse_points(element, stated) if len(stated.split()) > 1 else ()
        strings = element.findall("{*}String")
        texts = [string.get("CONTENT", "").strip() for string in strings]
        if texts and (hyphen := element.find("{*}HYP")) is not None:
            texts[-1] = _hyphenated(texts[-1], hyphen.get("CONTENT", "-"))
        confidences = [confidence_of(string.get("WC")) for string in strings]
        polygon, outlines = _outline(element), [_outline(string) for string in strings]
        is_whole = len(strings) == 1 and polygon and _stands_for_line(strings[0], element)
        words: tuple[Word, ...] = ()
        if all(outlines) and not is_whole:
            quads = (corners(outline, slope_of(baseline)) for outline in outlines)
            words = tuple(map(Word, texts, quads, confidences))
        line = Line(words, False, element.get("ID", ""), self._type(element), polygon, baseline)
        text, where = " ".join(texts) if all(texts) else "", self._source.where(element.sourceline)
        return FiledLine(line, text, where, math.prod(confidences))

    def _type(self, element: Element) -> str:
        tags = (self._types.get(reference) for reference in element.get("TAGREFS", "").split())
        return str(next(filter(None, tags), element.get("TYPE", "")))


def _hyphenated(word: str, mark: str) -> str:
    """A file may give a soft hyphen or a character's code, and may have it in the word as well."""
    printed = "-" if mark == SOFT_HYPHEN or mark.isdecimal() else mark
    return word and word.removesuffix(printed) + printed


def _is_block(element: Element) -> bool:
    return local_name(element) in KINDS or element.find("{*}TextLine") is not None


def _stands_for_line(string: Element, line: Element) -> bool:
    """Tools that work in lines put all of the text in one string, which has no id of its own."""
    has_lines_place = all(string.get(name) == line.get(name) for name in PLACE)
    return "ID" not in string.attrib and (has_lines_place or " " in string.get("CONTENT", ""))


def _outline(element: Element) -> Outline:
    shape = element.find("{*}Shape/{*}Polygon")
    if shape is not None and (polygon := markup.parse_points(shape, shape.get("POINTS", ""))):
        return polygon
    if not all(element.get(name, "").strip() for name in PLACE):
        return ()
    (left, top), (width, height), *_ = _measures(element, PLACE)
    return quad_of(left, top, left + width, top + height) if width and height else ()


def _measures(element: Element, names: Iterable[str]) -> Outline:
    """Each attribute is one number, so a comma in it is a decimal comma."""
    numbers = (element.get(name, "").strip().replace(",", ".") or "0" for name in names)
    return markup.parse_points(element, " ".join(numbers))


def write(pages: Iterable[ExportPage], bundle: Bundle) -> None:
    for out in pages:
        bundle.add(f"{out.folder}/{out.name}", out.image)
        bundle.add(f"{out.folder}/{out.stem}.xml", _dumps(out))


def _dumps(out: ExportPage) -> bytes:
    root = markup.new_root(NAMESPACE, "alto", SCHEMA, SCHEMAVERSION="4.2")
    description = add(root, "Description")
    add(description, "MeasurementUnit", "pixel")
    add(add(description, "sourceImageInformation"), "fileName", out.name)
    regions = arranged(out.page, out.regions, out.whole_lines)
    writer = _Writer(root, regions)
    writer.add_page(add(root, "Layout"), page_stem(out.id), out.page, regions)
    return markup.serialise(root)


class _Writer:
    def __init__(self, root: Element, regions: list[Region]) -> None:
        self._ids = Ids()
        parts: list[Region | Line] = [*regions, *lines_of(regions)]
        types = dict.fromkeys(part.type for part in parts)
        self._tags = {name: self._ids.claim("", "type") for name in types if writable(name)}
        if self._tags:
            tags = add(root, "Tags")
            for name, key in self._tags.items():
                add(tags, "OtherTag", ID=key, LABEL=name)

    def add_page(self, layout: Element, name: str, page: Page, regions: list[Region]) -> None:
        size = {"WIDTH": page.width, "HEIGHT": page.height}
        name = self._ids.claim(name, "p")
        sheet = add(layout, "Page", ID=name, PHYSICAL_IMG_NR=page.number, **size)
        space = add(sheet, "PrintSpace", HPOS=0, VPOS=0, **size)
        for region in regions:
            # A filed block with no outline is eScriptorium's holder for lines outside any region.
            outline = region.polygon if region.id else region.outline
            block = self._add(space, BLOCKS.get(region.kind, "Illustration"), region, outline)
            for line in region.lines:
                self._add_line(block, line)

    def _add_line(self, block: Element, line: Line) -> None:
        element = self._add(block, "TextLine", line, line.polygon)
        element.set("BASELINE", points_text(line.baseline))
        for number, word in enumerate(line.words):
            if number:
                add(element, "SP")
            sureness = f"{word.confidence if word.text else 0:.4f}"
            place = place_of(line.polygon if line.is_whole else word.quad)
            string = add(element, "String", CONTENT=word.text, WC=sureness, **place)
            if not line.is_whole:
                string.set("ID", self._ids.claim("", f"{element.get('ID')}_w"))
                if pixels(word.quad) != pixels(quad_of(*word.box)):
                    add_shape(string, word.quad)

    def _add(self, parent: Element, tag: str, part: Region | Line, outline: Outline) -> Element:
        name = self._ids.claim(part.id, "l" if isinstance(part, Line) else "b")
        element = add(parent, tag, ID=name, **place_of(outline))
        if part.type in self._tags:
            element.set("TAGREFS", self._tags[part.type])
        if outline:
            add_shape(element, outline)  # kraken takes a line's boundary only from its polygon.
        return element


def add_shape(element: Element, outline: Outline) -> None:
    add(add(element, "Shape"), "Polygon", POINTS=points_text(outline))


def points_text(outline: Outline) -> str:
    """eScriptorium drops a baseline or polygon that is written with commas."""
    return markup.points_text(outline, between=" ")


def place_of(outline: Outline) -> dict[str, int]:
    if not outline:
        return {}
    left, top, right, bottom = (max(edge, 0) for edge in box_of(enclosing(outline, ACROSS)))
    return dict(zip(PLACE, (left, top, right - left, bottom - top), strict=True))
