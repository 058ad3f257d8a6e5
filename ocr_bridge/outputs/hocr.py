"""hOCR 1.2: what was read, as XHTML with each box in a `title` attribute."""

from collections.abc import Sequence
from itertools import groupby

from lxml import etree

from ocr_bridge import layout
from ocr_bridge.formats import markup
from ocr_bridge.formats.geometry import around
from ocr_bridge.formats.markup import add, writable
from ocr_bridge.layout import Block
from ocr_bridge.outputs.source_frame import SourceFrame
from ocr_bridge.page import Page, Quad, Word, box_of, quad_of
from ocr_bridge.xml_tree import Element

NAMESPACE = "http://www.w3.org/1999/xhtml"
CAPABILITIES = "ocr_page ocr_carea ocr_table ocr_par ocr_line ocrx_word ocrp_wconf"


def dumps(pages: Sequence[Page], source_name: str) -> bytes:
    root = etree.Element(f"{{{NAMESPACE}}}html", nsmap={None: NAMESPACE})
    head = add(root, "head")
    add(head, "meta", charset="utf-8")
    add(head, "title", writable(source_name))
    add(head, "meta", name="ocr-system", content=markup.SOFTWARE)
    add(head, "meta", name="ocr-capabilities", content=CAPABILITIES)
    body = add(root, "body")
    # Readers split a title at each semicolon, and the format has no escape for a quotation mark.
    image = writable(source_name).replace(";", "%3B").replace('"', "%22")
    for page in pages:
        frame = SourceFrame(page)
        more = f'; ppageno {page.number - 1}; image "{image}"'
        sheet = _add_box(body, "div", "ocr_page", quad_of(0, 0, *frame.size), more)
        for block in layout.blocks(page):
            _add_block(sheet, block, frame)
    for element in body.iter():
        if not len(element):
            element.text = element.text or ""  # To an HTML parser <div/> never closes.
    return markup.serialise(root, doctype="<!DOCTYPE html>")


def _add_block(sheet: Element, block: Block, frame: SourceFrame) -> None:
    area = _add_box(sheet, "div", "ocr_carea", frame.quad(block.box))
    if block.kind != "table":
        _add_paragraph(area, f"h{block.level}" if block.level else "p", block.words, frame)
        return
    table = _add_box(area, "table", "ocr_table", frame.quad(block.box))
    rows = [add(table, "tr") for _ in range(max(c.row + c.row_span for c in block.cells))]
    for cell in block.cells:
        place = add(rows[cell.row], "td", rowspan=cell.row_span, colspan=cell.column_span)
        if cell.words:
            _add_paragraph(place, "p", cell.words, frame)


def _add_paragraph(parent: Element, tag: str, words: Sequence[Word], frame: SourceFrame) -> None:
    words = frame.words(words)
    paragraph = _add_box(parent, tag, "ocr_par", around(words))
    angle = f"; textangle {frame.text_angle}" if frame.text_angle else ""
    for _, group in groupby(words, key=lambda word: word.line):
        on_line = list(group)
        line = _add_box(paragraph, "span", "ocr_line", around(on_line), angle)
        for word in on_line:
            sureness = f"; x_wconf {round(100 * word.confidence)}"
            _add_box(line, "span", "ocrx_word", word.quad, sureness).text = writable(word.text)


def _add_box(parent: Element, tag: str, kind: str, quad: Quad, more: str = "") -> Element:
    edges = " ".join(str(max(edge, 0)) for edge in box_of(quad))
    return add(parent, tag, **{"class": kind, "title": f"bbox {edges}{more}"})
