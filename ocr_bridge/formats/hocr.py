"""hOCR 1.2: what was read, as XHTML with each box in a `title` attribute."""

from collections.abc import Iterable

from lxml import etree

from ocr_bridge.formats import markup
from ocr_bridge.formats.geometry import around
from ocr_bridge.formats.markup import Element, add, writable
from ocr_bridge.page import Page, Quad, box_of, quad_of

NAMESPACE = "http://www.w3.org/1999/xhtml"
CAPABILITIES = "ocr_page ocr_carea ocr_par ocr_line ocrx_word ocrp_wconf"


def dumps(pages: Iterable[Page], source_name: str) -> bytes:
    root = etree.Element(f"{{{NAMESPACE}}}html", nsmap={None: NAMESPACE})
    head = add(root, "head")
    add(head, "meta", charset="utf-8")
    add(head, "title", writable(source_name))
    add(head, "meta", name="ocr-system", content=markup.SOFTWARE)
    add(head, "meta", name="ocr-capabilities", content=CAPABILITIES)
    body = add(root, "body")
    for page in pages:
        whole = quad_of(0, 0, page.width, page.height)
        sheet = _add_box(body, "div", "ocr_page", whole, f"; ppageno {page.number - 1}")
        if not page.words:
            sheet.text = ""  # To an HTML parser <div/> never closes.
            continue
        area = _add_box(sheet, "div", "ocr_carea", around(page.words))
        paragraph = _add_box(area, "p", "ocr_par", around(page.words))
        for words in page.lines:
            line = _add_box(paragraph, "span", "ocr_line", around(words))
            for word in words:
                sureness = f"; x_wconf {round(100 * word.confidence)}"
                _add_box(line, "span", "ocrx_word", word.quad, sureness).text = writable(word.text)
    return markup.serialise(root, doctype="<!DOCTYPE html>")


def _add_box(parent: Element, tag: str, kind: str, quad: Quad, more: str = "") -> Element:
    edges = " ".join(str(max(edge, 0)) for edge in box_of(quad))
    return add(parent, tag, **{"class": kind, "title": f"bbox {edges}{more}"})
