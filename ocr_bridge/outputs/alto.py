"""ALTO 4.2: a text block for each block of the layout, and a composed block for each table."""

from collections.abc import Sequence
from itertools import groupby
from typing import get_args

from ocr_bridge import layout
from ocr_bridge.formats import markup
from ocr_bridge.formats.alto import NAMESPACE, SCHEMA, add_shape, place_of, points_text
from ocr_bridge.formats.geometry import around, pixels
from ocr_bridge.formats.markup import add, writable
from ocr_bridge.layout.structure import Kind
from ocr_bridge.outputs.source_frame import SourceFrame
from ocr_bridge.page import Box, Page, Word, quad_of
from ocr_bridge.xml_tree import Element


def dumps(pages: Sequence[Page], source_name: str) -> bytes:
    root = markup.new_root(NAMESPACE, "alto", SCHEMA, SCHEMAVERSION="4.2")
    description = add(root, "Description")
    add(description, "MeasurementUnit", "pixel")
    add(add(description, "sourceImageInformation"), "fileName", writable(source_name))
    tags = add(root, "Tags")
    for kind in get_args(Kind):
        add(tags, "StructureTag", ID=kind, LABEL=kind)
    sheets = add(root, "Layout")
    for index, page in enumerate(pages, 1):
        _PageWriter(page).add_to(sheets, f"p{index}")
    return markup.serialise(root)


class _PageWriter:
    def __init__(self, page: Page) -> None:
        self._page, self._frame = page, SourceFrame(page)
        # Each half of a broken word also names the whole, which is what search engines index.
        self._halves = {
            page.words[position]: {"SUBS_TYPE": f"HypPart{half}", "SUBS_CONTENT": writable(text)}
            for text, positions in layout.whole_words(page.words)
            if len(positions) == 2
            for half, position in enumerate(positions, 1)
        }

    def add_to(self, sheets: Element, name: str) -> None:
        size = dict(zip(("WIDTH", "HEIGHT"), self._frame.size, strict=True))
        sheet = add(sheets, "Page", ID=name, PHYSICAL_IMG_NR=self._page.number, **size)
        space = add(sheet, "PrintSpace", HPOS=0, VPOS=0, **size)
        for number, block in enumerate(layout.blocks(self._page), 1):
            part = f"{name}_b{number}"
            if block.kind != "table":
                self._add_block(space, part, block.box, block.words, TAGREFS=block.kind)
                continue
            place = place_of(self._frame.quad(block.box))
            table = add(space, "ComposedBlock", ID=part, TYPE="table", TAGREFS="table", **place)
            for cell in block.cells:
                self._add_block(table, f"{part}_r{cell.row}_c{cell.column}", cell.box, cell.words)

    def _add_block(
        self, parent: Element, name: str, box: Box, words: Sequence[Word], **more: object
    ) -> None:
        if self._frame.text_angle:
            more["ROTATION"] = self._frame.text_angle
        block = add(parent, "TextBlock", ID=name, **place_of(self._frame.quad(box)), **more)
        for number, (_, line) in enumerate(groupby(words, key=lambda word: word.line), 1):
            self._add_line(block, f"{name}_l{number}", list(line))

    def _add_line(self, block: Element, name: str, upright: Sequence[Word]) -> None:
        words = self._frame.words(upright)
        outline = around(words)
        baseline = points_text((outline[3], outline[2]))
        line = add(block, "TextLine", ID=name, BASELINE=baseline, **place_of(outline))
        add_shape(line, outline)  # kraken takes a line's boundary only from its polygon.
        for number, (word, as_read) in enumerate(zip(words, upright, strict=True), 1):
            if number > 1:
                add(line, "SP")
            content = {"CONTENT": writable(word.text), **self._halves.get(as_read, {})}
            more = {**content, "WC": f"{word.confidence:.4f}", **place_of(word.quad)}
            string = add(line, "String", ID=f"{name}_w{number}", **more)
            if pixels(word.quad) != pixels(quad_of(*word.box)):
                add_shape(string, word.quad)
