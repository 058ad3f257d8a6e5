"""A font with one inkless glyph that stands for every character."""

import io
from collections.abc import Iterable, Sequence
from functools import cache

import pikepdf
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from pikepdf import Dictionary, Name

NAME = "OcrBridgeHidden"
# In thousandths of the font size, which is the height of a line.
EM, ASCENT, DESCENT = 1000, 800, -200
ADVANCE, SPACE_ADVANCE = 500, 200
SPACE_CODE = 1
MAX_CODE = 0xFFFF
CMAP_BLOCK = 100
CMAP = """/CIDInit /ProcSet findresource begin
12 dict begin
begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def
/CMapType 2 def
1 begincodespacerange
<0000> <FFFF>
endcodespacerange
{}
endcmap
CMapName currentdict /CMap defineresource pop
end
end
"""


class HiddenFont:
    """Numbers characters as they come. Call `embed` after the last of them."""

    def __init__(self, pdf: pikepdf.Pdf) -> None:
        self._pdf = pdf
        self._codes = {" ": SPACE_CODE}
        self.reference = pdf.make_indirect(Dictionary(Type=Name.Font, Subtype=Name.Type0))

    @property
    def has_room(self) -> bool:
        """For another page. Each slanting word takes a code of its own."""
        return len(self._codes) < MAX_CODE // 2

    def encode(self, glyphs: Iterable[str]) -> str:
        """A glyph may stand for more than one character."""
        codes = (self._codes.setdefault(c, min(len(self._codes) + 1, MAX_CODE)) for c in glyphs)
        return "<" + "".join(f"{code:04X}" for code in codes) + ">"

    def embed(self) -> None:
        pdf, name = self._pdf, Name(f"/{NAME}")
        descriptor = Dictionary(
            Type=Name.FontDescriptor,
            FontName=name,
            Flags=4,
            FontBBox=[0, DESCENT, ADVANCE, ASCENT],
            ItalicAngle=0,
            Ascent=ASCENT,
            Descent=DESCENT,
            CapHeight=ASCENT,
            StemV=80,
            FontFile2=pdf.make_stream(truetype(), Length1=len(truetype())),
        )
        glyphs = Dictionary(
            Type=Name.Font,
            Subtype=Name.CIDFontType2,
            BaseFont=name,
            CIDSystemInfo=Dictionary(Registry="Adobe", Ordering="Identity", Supplement=0),
            FontDescriptor=pdf.make_indirect(descriptor),
            DW=ADVANCE,
            W=[SPACE_CODE, [SPACE_ADVANCE]],
            CIDToGIDMap=pdf.make_stream(b"\0\0\0\2" + b"\0\1" * (len(self._codes) - 1)),
        )
        self.reference.BaseFont = name
        self.reference.Encoding = Name("/Identity-H")
        self.reference.DescendantFonts = [pdf.make_indirect(glyphs)]
        self.reference.ToUnicode = pdf.make_stream(self._to_unicode().encode())

    def _to_unicode(self) -> str:
        pairs = [
            f"<{code:04X}> <{character.encode('utf-16-be').hex().upper()}>"
            for character, code in self._codes.items()
        ]
        blocks = (pairs[start : start + CMAP_BLOCK] for start in range(0, len(pairs), CMAP_BLOCK))
        return CMAP.format(
            "\n".join("\n".join([f"{len(b)} beginbfchar", *b, "endbfchar"]) for b in blocks)
        )


def advance(glyphs: Sequence[str]) -> float:
    """Their width at size 1."""
    spaces = glyphs.count(" ")
    return (ADVANCE * (len(glyphs) - spaces) + SPACE_ADVANCE * spaces) / EM


@cache
def truetype() -> bytes:
    # Two strokes without area: PDFium selects by a glyph's outline, and these leave no ink.
    pen = TTGlyphPen(None)
    for y in (DESCENT, ASCENT):
        pen.moveTo((0, y))
        pen.lineTo((ADVANCE, y))
        pen.closePath()
    empty = TTGlyphPen(None).glyph()
    glyphs = {".notdef": empty, "any": pen.glyph(), "space": empty}
    font = FontBuilder(EM)
    font.updateHead(created=0x80000000, modified=0x80000000)
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap({})
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (ADVANCE, 0)) | {"space": (SPACE_ADVANCE, 0)})
    font.setupHorizontalHeader(ascent=ASCENT, descent=DESCENT)
    font.setupNameTable({"familyName": NAME, "styleName": "Regular", "psName": NAME})
    font.setupPost(keepGlyphNames=False)
    data = io.BytesIO()
    font.save(data)
    return data.getvalue()
