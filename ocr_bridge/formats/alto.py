"""ALTO. Reads any version and writes 4.4. A `String` with empty `CONTENT` has no usable label."""

from collections.abc import Iterable
from pathlib import Path

from lxml import etree

from ocr_bridge.errors import BadFile
from ocr_bridge.formats import markup
from ocr_bridge.formats.bundle import Bundle
from ocr_bridge.formats.geometry import around, corners, pixels, points_of
from ocr_bridge.formats.markup import Element, add, points_text, writable
from ocr_bridge.formats.records import ExportPage, LabelledPage, Labels
from ocr_bridge.formats.source import Source
from ocr_bridge.page import Page, Point, Quad, Word, box_of, quad_of

NAMESPACE = "http://www.loc.gov/standards/alto/ns-v4#"
PLACE = ("HPOS", "VPOS", "WIDTH", "HEIGHT")


def read(root: Element, source: Source) -> Labels:
    name = root.findtext("{*}Description/{*}sourceImageInformation/{*}fileName", "").strip()
    unit = root.findtext("{*}Description/{*}MeasurementUnit", "mm10").strip()
    labels = Labels()
    for number, page in enumerate(root.iterfind("{*}Layout/{*}Page"), 1):
        words, at = [], page
        try:
            (size,) = points_of([page.get("WIDTH", 0), page.get("HEIGHT", 0)])
            if min(size) <= 0 and unit != "pixel":
                raise ValueError(f"the page is measured in {unit}, so it needs WIDTH and HEIGHT")
            for index, line in enumerate(page.iter("{*}TextLine")):
                at = line
                along = markup.baseline_direction(line.get("BASELINE", ""))
                for at, text in _parts(line):
                    words.append(Word(text, corners(_outline(at), along), line=index))
        except ValueError as error:
            raise BadFile(f"{source.where(at.sourceline)}: {error}.") from error
        image, stated = Path(name or source.stem), size if min(size) > 0 else None
        labels.pages.append(
            LabelledPage.of(image, words, size=stated, number=number, where=source.name)
        )
    return labels


def _parts(line: Element) -> list[tuple[Element, str]]:
    """Each string of a line with its text, or the whole line if the strings have no places."""
    parts = [(string, string.get("CONTENT", "")) for string in line.iterfind("{*}String")]
    if parts and (hyphen := line.find("{*}HYP")) is not None:
        parts[-1] = parts[-1][0], parts[-1][1] + hyphen.get("CONTENT", "-")
    if parts and all(name in string.attrib for string, _ in parts for name in PLACE):
        return parts
    return [(line, " ".join(text for _, text in parts))]


def _outline(element: Element) -> list[Point]:
    if (polygon := element.find("{*}Shape/{*}Polygon")) is not None:
        return markup.parse_points(polygon.get("POINTS", ""))
    (left, top), (width, height) = points_of([element.get(name, "nan") for name in PLACE])
    return list(quad_of(left, top, left + width, top + height))


def dumps(pages: Iterable[Page], source_name: str) -> bytes:
    root = etree.Element(f"{{{NAMESPACE}}}alto", nsmap={None: NAMESPACE}, SCHEMAVERSION="4.4")
    description = add(root, "Description")
    add(description, "MeasurementUnit", "pixel")
    add(add(description, "sourceImageInformation"), "fileName", writable(source_name))
    layout = add(root, "Layout")
    for index, page in enumerate(pages, 1):
        size = {"WIDTH": page.width, "HEIGHT": page.height}
        sheet = add(layout, "Page", ID=f"p{index}", PHYSICAL_IMG_NR=page.number, **size)
        space = add(sheet, "PrintSpace", HPOS=0, VPOS=0, **size)
        if page.words:
            block = add(space, "TextBlock", ID=f"p{index}_b1", **_place(around(page.words)))
            for number, words in enumerate(page.lines, 1):
                _add_line(block, f"p{index}_l{number}", words)
    return markup.serialise(root)


def _add_line(block: Element, name: str, words: list[Word]) -> None:
    outline = around(words)
    baseline = points_text([outline[3], outline[2]])
    line = add(block, "TextLine", ID=name, BASELINE=baseline, **_place(outline))
    _add_shape(line, outline)  # kraken takes a line's boundary only from its polygon.
    for number, word in enumerate(words, 1):
        if number > 1:
            add(line, "SP")
        text = writable(word.text)
        sureness = f"{word.confidence if text else 0:.4f}"
        string = add(
            line, "String", ID=f"{name}_w{number}", CONTENT=text, WC=sureness, **_place(word.quad)
        )
        if pixels(word.quad) != pixels(quad_of(*word.box)):
            _add_shape(string, word.quad)


def _add_shape(element: Element, quad: Quad) -> None:
    add(add(element, "Shape"), "Polygon", POINTS=points_text(quad))


def _place(quad: Quad) -> dict[str, int]:
    left, top, right, bottom = (max(edge, 0) for edge in box_of(quad))
    return dict(zip(PLACE, (left, top, right - left, bottom - top), strict=True))


def write(pages: Iterable[ExportPage], bundle: Bundle) -> None:
    for out in pages:
        bundle.add(f"{out.folder}/{out.name}", out.image)
        bundle.add(f"{out.folder}/{out.stem}.xml", dumps([out.page], out.name))
