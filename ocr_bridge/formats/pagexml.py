"""PAGE XML. Reads any dated version. Writes 2019-07-15, or 2013-07-15 for Transkribus."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ocr_bridge.errors import BadFile
from ocr_bridge.formats import markup
from ocr_bridge.formats.arranging import arranged
from ocr_bridge.formats.bundle import Bundle
from ocr_bridge.formats.geometry import corners
from ocr_bridge.formats.markup import Ids, add, points_text, writable
from ocr_bridge.formats.records import ExportPage, LabelledPage, Labels, page_stem
from ocr_bridge.formats.regions import TEXT, FiledLine, Line, Outline, Region, placed, slope_of
from ocr_bridge.formats.source import Source
from ocr_bridge.formats.text import clean, confidence_of
from ocr_bridge.page import Word
from ocr_bridge.xml_tree import Element, local_name

NAMESPACE = "http://schema.primaresearch.org/PAGE/gts/pagecontent/{version}"
CURRENT, TRANSKRIBUS = "2019-07-15", "2013-07-15"
# The schema demands dates. Fixed ones keep the same labels giving the same bytes.
NO_DATE = "1980-01-01T00:00:00Z"
# The kinds of region that both versions have, and those added since 2013.
KINDS = [
    "Text",
    "Image",
    "LineDrawing",
    "Graphic",
    "Table",
    "Chart",
    "Separator",
    "Maths",
    "Chem",
    "Music",
    "Advert",
    "Noise",
]
NEWER_KINDS = ["Map", "Custom"]
# The values that both versions allow in `type`. Any type at all can go in `custom`.
TYPES = {
    TEXT: "paragraph heading caption header footer page-number drop-capital credit floating "
    "signature-mark catch-word marginalia footnote footnote-continued endnote TOC-entry other",
    "Graphic": "logo letterhead decoration frame handwritten-annotation stamp signature barcode "
    "paper-grow punch-hole other",
}
# Transkribus's convention for `custom`, which eScriptorium and kraken follow.
CUSTOM_TYPE = re.compile(r"structure\s*\{[^{}]*?\btype:([^;}]*)")
CUSTOM_INDEX = re.compile(r"readingOrder\s*\{[^{}]*?\bindex:\s*(\d{1,9})")


def read(root: Element, source: Source) -> Labels:
    """A line gives its words where they have text and places, and otherwise itself."""
    page = root.find("{*}Page")
    if page is None:
        raise BadFile(f"{source.name} has no Page element.")
    elements = sorted(filter(_is_region, page.iter()), key=_index)
    try:
        stated = f"{page.get('imageWidth') or 0} {page.get('imageHeight') or 0}"
        size, *_ = markup.parse_points(page, stated)
        regions, skipped = placed([_read_region(element, source) for element in elements])
    except ValueError as error:
        raise BadFile(f"{source.name}, {error}.") from error
    order = [ref for group in page.iterfind("{*}ReadingOrder") for ref in _references(group)]
    skipped += [
        f"{source.where(each.sourceline)}: a region has text but its lines have none, "
        "so the text cannot be placed."
        for each in elements
        if _text(each) and not any(map(_text, each.iter("{*}TextLine", "{*}Word")))
    ]
    labelled = LabelledPage.of_regions(
        Path(page.get("imageFilename") or source.stem),
        markup.in_reading_order(regions, order),
        complete=not skipped,
        size=size if min(size) > 0 else None,
        where=source.name,
        id=root.get("pcGtsId", ""),
    )
    # These words keep their boxes, so the page stays complete.
    skipped += [
        f"{source.where(line.sourceline)}: the line says “{_text(line)[:80]}” but its words say "
        "something else, so those that differ get no text."
        for line in page.iter("{*}TextLine")
        if _agreed_texts(line) != list(map(_text, line.iterfind("{*}Word")))
    ]
    return Labels(pages=[labelled], skipped=skipped)


def _is_region(element: Element) -> bool:
    """Transkribus's table cells count. A text region that only groups others does not."""
    if element.find("{*}TextLine") is not None:
        return True
    name = local_name(element)
    return name.endswith("Region") and (
        name != "TextRegion" or element.find(".//{*}TextLine") is None
    )


def _read_region(element: Element, source: Source) -> tuple[Region, list[FiledLine]]:
    lines = sorted(element.iterfind("{*}TextLine"), key=_index)
    kind = TEXT if lines else local_name(element).removesuffix("Region")
    region = Region((), element.get("id", ""), kind, _type(element), _points(element, "Coords"))
    return region, [_read_line(line, source) for line in lines]


def _read_line(element: Element, source: Source) -> FiledLine:
    baseline = _points(element, "Baseline")
    parts = element.findall("{*}Word")
    texts, outlines = [_text(word) for word in parts], [_points(word, "Coords") for word in parts]
    line_text = _text(element) or (" ".join(texts) if all(texts) else "")
    words: tuple[Word, ...] = ()
    if all(outlines) and (all(texts) or not _text(element)):
        quads = (corners(outline, slope_of(baseline)) for outline in outlines)
        words = tuple(map(Word, _agreed_texts(element), quads, map(_confidence, parts)))
    polygon = _points(element, "Coords")
    line = Line(words, False, element.get("id", ""), _type(element), polygon, baseline)
    return FiledLine(line, line_text, source.where(element.sourceline), _confidence(element))


def _agreed_texts(line: Element) -> list[str]:
    """Its words' texts. Editors correct a line or a word and leave the other as it was."""
    words, stated = line.findall("{*}Word"), clean(_text(line)).split()
    texts = list(map(_text, words))
    if not (stated and all(texts) and all(_points(word, "Coords") for word in words)):
        return texts
    if "".join(stated) == "".join(clean("".join(texts)).split()):
        return texts
    if len(stated) != len(texts):
        return [""] * len(texts)
    return [text if clean(text) == other else "" for text, other in zip(texts, stated, strict=True)]


def _references(group: Element) -> Iterator[str]:
    for member in sorted(group, key=_index):
        if reference := member.get("regionRef"):
            yield reference
        yield from _references(member)


def _index(element: Element) -> int:
    """Its stated place among its siblings. Those with none keep the order of the file."""
    if (index := element.get("index", "")).isdecimal():
        return int(index[:9])
    custom = CUSTOM_INDEX.search(element.get("custom", ""))
    is_nested = local_name(element) != "TextLine" and local_name(element.getparent()) != "Page"
    return int(custom[1]) if custom and not is_nested else 0


def _type(element: Element) -> str:
    custom = CUSTOM_TYPE.search(element.get("custom", ""))
    return str(custom[1] if custom else element.get("type", "")).strip()


def _reading(element: Element) -> Element | None:
    """Of several readings, the one with the lowest index is the main one."""
    return min(element.iterfind("{*}TextEquiv"), key=_index, default=None)


def _text(element: Element) -> str:
    reading = _reading(element)
    if reading is None:
        return ""
    return str(reading.findtext("{*}Unicode") or reading.findtext("{*}PlainText", "")).strip()


def _confidence(element: Element) -> float:
    reading = _reading(element)
    return confidence_of(None if reading is None else reading.get("conf"))


def _points(element: Element, tag: str) -> Outline:
    if (shape := element.find("{*}" + tag)) is None:
        return ()
    # Before 2013 each point was an element.
    old = " ".join(point.get(axis, "") for point in shape.iterfind("{*}Point") for axis in "xy")
    return markup.parse_points(shape, old or shape.get("points", ""))


def write(pages: Iterable[ExportPage], bundle: Bundle) -> None:
    for out in pages:
        bundle.add(f"{out.folder}/{out.name}", out.image)
        bundle.add(f"{out.folder}/{out.stem}.xml", dumps(out, CURRENT))


def write_for_transkribus(pages: Iterable[ExportPage], bundle: Bundle) -> None:
    """Its `LocalDocReader` looks in `page/` beside the images, and knows no later version."""
    for out in pages:
        bundle.add(f"{out.folder}/{out.name}", out.image)
        bundle.add(f"{out.folder}/page/{out.stem}.xml", dumps(out, TRANSKRIBUS))


def dumps(out: ExportPage, version: str) -> bytes:
    namespace, ids = NAMESPACE.format(version=version), Ids()
    page_id = ids.claim(page_stem(out.id), "page")
    root = markup.new_root(namespace, "PcGts", f"{namespace}/pagecontent.xsd", pcGtsId=page_id)
    metadata = add(root, "Metadata")
    for tag, text in ("Creator", markup.SOFTWARE), ("Created", NO_DATE), ("LastChange", NO_DATE):
        add(metadata, tag, text)
    size = {"imageWidth": out.page.width, "imageHeight": out.page.height}
    sheet = add(root, "Page", imageFilename=out.name, **size)
    regions = arranged(out.page, out.regions, out.whole_lines)
    names = [ids.claim(region.id, "r") for region in regions]
    if regions:
        order = add(add(sheet, "ReadingOrder"), "OrderedGroup", id=ids.claim("", "order"))
        for index, name in enumerate(names):
            add(order, "RegionRefIndexed", index=index, regionRef=name)
    kinds = KINDS + NEWER_KINDS * (version == CURRENT)
    for index, (region, name) in enumerate(zip(regions, names, strict=True)):
        kind = region.kind if region.kind in kinds else "Unknown"
        element = add(sheet, f"{kind}Region", id=name, custom=_custom(index, region.type))
        if region.type in TYPES.get(kind, "").split():
            element.set("type", region.type)
        add(element, "Coords", points=_points_text(region.outline))
        _add_lines(element, region.lines, ids)
    return markup.serialise(root)


def _add_lines(region: Element, lines: Sequence[Line], ids: Ids) -> None:
    for index, line in enumerate(lines):
        name = ids.claim(line.id, "l")
        element = add(region, "TextLine", id=name, custom=_custom(index, line.type))
        add(element, "Coords", points=_points_text(line.polygon))
        add(element, "Baseline", points=_points_text(line.baseline))
        for word in () if line.is_whole else line.words:
            child = add(element, "Word", id=ids.claim("", f"{name}_w"))
            add(child, "Coords", points=points_text(word.quad))
            _add_text(child, [word])
        _add_text(element, line.words)


def _add_text(element: Element, words: Sequence[Word]) -> None:
    if all(word.text for word in words):
        reading = add(element, "TextEquiv", conf=f"{min(word.confidence for word in words):.4f}")
        add(reading, "Unicode", " ".join(word.text for word in words))


def _custom(index: int, label: str) -> str:
    """The type comes last, because eScriptorium takes everything up to the last semicolon."""
    label = re.sub(r"[{};]", "", writable(label))
    return f"readingOrder {{index:{index};}}" + (f" structure {{type:{label};}}" if label else "")


def _points_text(outline: Outline) -> str:
    """The schema asks for at least two points."""
    return points_text(outline * 2 if len(outline) == 1 else outline)
