"""PAGE XML. Reads any dated version and writes 2019-07-15."""

from collections.abc import Iterable
from pathlib import Path

from lxml import etree

from ocr_bridge.errors import BadFile
from ocr_bridge.formats import markup
from ocr_bridge.formats.bundle import Bundle
from ocr_bridge.formats.geometry import around, corners, points_of
from ocr_bridge.formats.markup import Element, add, points_text, writable
from ocr_bridge.formats.records import ExportPage, LabelledPage, Labels
from ocr_bridge.formats.source import Source
from ocr_bridge.page import Page, Point, Word

NAMESPACE = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"
# The schema demands dates. Fixed ones keep the same labels giving the same bytes.
NO_DATE = "1980-01-01T00:00:00Z"


def read(root: Element, source: Source) -> Labels:
    """Words where a line's words have text, else the line, else the region as one to ignore."""
    page = at = root.find("{*}Page")
    if page is None:
        raise BadFile(f"{source.name} has no Page element.")
    words = []
    try:
        (size,) = points_of([page.get("imageWidth", 0), page.get("imageHeight", 0)])
        for number, line in enumerate(page.iter("{*}TextLine", "{*}TextRegion")):
            if line.find(".//{*}TextLine") is not None:
                continue
            at = line
            baseline = line.find("{*}Baseline")
            along = markup.baseline_direction(
                "" if baseline is None else baseline.get("points", "")
            )
            parts = line.findall("{*}Word")
            if not parts or (_text(line) and not any(map(_text, parts))):
                parts = [line]
            for at in parts:
                text = "" if at.tag.endswith("TextRegion") else _text(at)
                words.append(Word(text, corners(_outline(at), along), line=number))
    except ValueError as error:
        raise BadFile(f"{source.where(at.sourceline)}: {error}.") from error
    image = Path(page.get("imageFilename") or source.stem)
    stated = size if min(size) > 0 else None
    return Labels(pages=[LabelledPage.of(image, words, size=stated, where=source.name)])


def _text(element: Element) -> str:
    """Of several readings, the one with the lowest index is the main one."""
    readings = sorted(element.iterfind("{*}TextEquiv"), key=lambda each: int(each.get("index", 0)))
    return readings[0].findtext("{*}Unicode", "") if readings else ""


def _outline(element: Element) -> list[Point]:
    # Before 2013 each point was an element.
    old = [p.get(axis, "") for p in element.iterfind("{*}Coords/{*}Point") for axis in "xy"]
    new = [coords.get("points", "") for coords in element.iterfind("{*}Coords")]
    return markup.parse_points(" ".join(old or new))


def dumps(page: Page, image_name: str) -> bytes:
    root = etree.Element(f"{{{NAMESPACE}}}PcGts", nsmap={None: NAMESPACE})
    metadata = add(root, "Metadata")
    for tag, text in ("Creator", markup.SOFTWARE), ("Created", NO_DATE), ("LastChange", NO_DATE):
        add(metadata, tag, text)
    sheet = add(
        root, "Page", imageFilename=image_name, imageWidth=page.width, imageHeight=page.height
    )
    if page.words:
        region = add(sheet, "TextRegion", id="r1")
        add(region, "Coords", points=points_text(around(page.words)))
        for number, words in enumerate(page.lines, 1):
            _add_line(region, f"l{number}", words)
    return markup.serialise(root)


def _add_line(region: Element, name: str, words: list[Word]) -> None:
    line, outline = add(region, "TextLine", id=name), around(words)
    add(line, "Coords", points=points_text(outline))
    add(line, "Baseline", points=points_text([outline[3], outline[2]]))
    texts = [writable(word.text) for word in words]
    for number, (word, text) in enumerate(zip(words, texts, strict=True), 1):
        element = add(line, "Word", id=f"{name}_w{number}")
        add(element, "Coords", points=points_text(word.quad))
        if text:
            add(add(element, "TextEquiv", conf=f"{word.confidence:.4f}"), "Unicode", text)
    if all(texts):  # Line trainers would take a line with a word missing for the whole truth.
        add(add(line, "TextEquiv"), "Unicode", " ".join(texts))


def write(pages: Iterable[ExportPage], bundle: Bundle) -> None:
    for out in pages:
        bundle.add(f"{out.folder}/{out.name}", out.image)
        bundle.add(f"{out.folder}/{out.stem}.xml", dumps(out.page, out.name))
