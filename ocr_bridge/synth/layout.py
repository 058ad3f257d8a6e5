"""Fills a sheet from top to bottom with paragraphs, form fields, tables and till lines."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ocr_bridge.synth import marks
from ocr_bridge.synth.noise import clouds
from ocr_bridge.synth.pen import Hand
from ocr_bridge.synth.recordings import WritingSamples
from ocr_bridge.synth.sheet import ASCENT, BODY, DESCENT, Sheet, Style
from ocr_bridge.synth.text import Writer
from ocr_bridge.synth.typewriter import Typewriter


@dataclass(frozen=True)
class Genre:
    """A kind of page. `blocks` says how often each of `Layout`'s methods sets the next part."""

    blocks: dict[str, float]
    medium: Literal["print", "till", "typewriter", "pen"] = "print"


_FORM = {"paragraph": 3, "fields": 4, "table": 2, "till": 0.5, "heading": 2, "separator": 0.6}
_RECEIPT = {"paragraph": 1, "fields": 1, "table": 2, "till": 5, "heading": 2, "separator": 1.5}
_PROSE = {"paragraph": 12, "fields": 1, "heading": 2, "separator": 0.2}
_PICTURES = {"figure": 0.7, "gap": 0.7}
FORM, RECEIPT = Genre(_FORM | _PICTURES), Genre(_RECEIPT | _PICTURES, "till")
HANDWRITTEN_FORM = Genre(_FORM | _PICTURES, "pen")
PROSE = Genre(_PROSE)
TYPESCRIPT = Genre(
    {"paragraph": 10, "fields": 1, "typed_heading": 2, "separator": 0.3}, "typewriter"
)
MANUSCRIPT = Genre({"paragraph": 5, "names": 5, "fields": 1, "table": 1}, "pen")
_TYPEWRITER_FONTS = (*[("typewriter",)] * 6, ("mono",), ("mono",), ("times", "book"))


class Layout:
    def __init__(
        self, sheet: Sheet, writer: Writer, genre: Genre, hands: Sequence[WritingSamples] = ()
    ) -> None:
        self.sheet, self.writer, self.rng = sheet, writer, sheet.rng
        self.genre, self.hands = genre, hands
        rng = self.rng
        self.left, self.right = rng.uniform(5, 60), sheet.side - rng.uniform(5, 60)
        if rng.random() < 0.25:
            self.left += rng.uniform(0, 150)
            self.right -= rng.uniform(0, 150)
        self.y = rng.uniform(0, 40)
        self.pitch = 1.0
        self.style = self._new_style()

    def fill(self) -> None:
        rng = self.rng
        blocks = self.genre.blocks
        if self.left > 50 and rng.random() < 0.3:
            self.margin_note()
        while self.y < self.sheet.side - 1.5 * BODY:
            if rng.random() < 0.6:
                self.style = self._new_style()
            self.pitch = rng.choice((rng.uniform(0.98, 1.25), rng.uniform(1.1, 1.9)))
            getattr(self, rng.choices(list(blocks), list(blocks.values()))[0])()
            self.y += BODY * rng.random() ** 2
        for _ in range(rng.choice((0, 0, 0, 1, 2))):
            x, y = rng.uniform(0, self.sheet.side), rng.uniform(0, self.sheet.side)
            marks.scribble(self.sheet.ink, rng, x, y)
        if rng.random() < 0.5:
            self.blots()

    def _new_style(self, *kinds: str) -> Style:
        rng, fonts, medium = self.rng, self.sheet.fonts, self.genre.medium
        if medium == "typewriter":
            font = fonts.choose(rng, *rng.choice(_TYPEWRITER_FONTS))
            style = Style.random(rng, font, rng.uniform(0.88, 1.1))
            return replace(
                style,
                typewriter=Typewriter(rng, font),
                stretch=rng.uniform(0.88, 1.08),
                tracking=0,
                upper=font.capitals_only or rng.random() < 0.08,
            )
        if medium == "till" and rng.random() < 0.6:
            kinds = ("bitmap", "mono")
        elif self.genre is PROSE and rng.random() < 0.45:
            kinds = rng.choice((("didone",), ("times", "book")))
        font = fonts.choose(rng, *kinds)
        if rng.random() < (0.97 if medium == "pen" else 0.5 * (font.kind == "hand")):
            # Without serifs, print traced by a pen is much like writing in block letters.
            font = fonts.choose(rng, "hand" if rng.random() < 0.85 else "helvetica")
            hand = Hand.random(rng, fonts, self.hands)
            return Style.random(rng, font, rng.uniform(0.95, 1.4), hand)
        style = Style.random(rng, font, rng.uniform(0.88, 1.18))
        is_prose = self.genre is PROSE and not font.capitals_only
        if is_prose and rng.random() < 0.15:  # A narrow justified column has wide spaces.
            style = replace(style, spacing=rng.uniform(1.5, 4))
        return replace(style, upper=False) if is_prose and rng.random() < 0.6 else style

    def _rows(self, most: int) -> range:
        left = (self.sheet.side - self.y) / (BODY * self.style.size * self.pitch)
        return range(min(self.rng.randint(1, most), max(1, int(left))))

    def _next_row(self, size: float) -> float:
        """Move down a row and return its baseline."""
        self.sheet.line += 1
        baseline = self.y + (ASCENT + BODY * (self.pitch - 1) / 2) * size
        self.y += BODY * size * self.pitch
        return baseline

    def _put(
        self, text: str, style: Style, span: tuple[float, float], baseline: float, align: float = 0
    ) -> float:
        """Set text within `span`, 0 for left to 1 for right aligned, and return its right edge."""
        run = self.sheet.set(text, style, span[1] - span[0])
        if run is None:
            return span[0]
        x = span[0] + align * (span[1] - span[0] - run.width)
        self.sheet.place(run, x, baseline)
        if self.rng.random() < 0.08:
            y = baseline + self.rng.uniform(0, 7) * style.size
            marks.rule(self.sheet.ink, self.rng, x, y, x + run.width, y)
        return x + run.width

    def paragraph(self) -> None:
        middle, gutter = (self.left + self.right) / 2, self.rng.uniform(0.8, 2) * BODY
        columns = [(self.left, self.right)]
        if self.rng.random() < 0.15:
            columns = [(self.left, middle - gutter), (middle + gutter, self.right)]
        align = self.rng.choice((0, 0, 0, 0.5))
        for _ in self._rows(5):
            baseline = self._next_row(self.style.size)
            for span in columns:
                text = self.writer.prose(self.rng.choice((4, 10, 12, 12)))
                if self.rng.random() < 0.15:  # A word that is broken at the end of the line.
                    text = f"{self.writer.prose(self.rng.randint(2, 4))} {self.writer.word()[:5]}-"
                self._put(text, self.style, span, baseline, align)

    def names(self) -> None:
        """People and places, a few to a row, as in a register."""
        rng = self.rng
        self.pitch = max(self.pitch, 1.25)
        for _ in self._rows(3):
            baseline, x = self._next_row(self.style.size), self.left
            while x < self.right - 5 * BODY:
                names = [self.writer.name() for _ in range(rng.choice((1, 1, 2, 2, 3)))]
                names[0] += self.writer.word().lower() * (rng.random() < 0.3)
                text = rng.choice("  -").join(names)
                text = self.writer.street(text) if rng.random() < 0.2 else text
                x = self._put(text, self.style, (x, self.right), baseline) + 3 * BODY

    def typed_heading(self) -> None:
        """A typist could only stress words by spacing them out, underlining them or capitals."""
        rng, text = self.rng, self.writer.title()
        style = replace(self.style, upper=self.style.upper or rng.random() < 0.4)
        baseline, count = self._next_row(style.size), len(self.sheet.words)
        text = " ".join(text.split()[0]) if rng.random() < 0.4 else text
        self._put(text, style, (self.left, self.right), baseline, rng.random())
        if (words := self.sheet.words[count:]) and rng.random() < 0.7:
            y = baseline + rng.uniform(1, 9)
            marks.rule(self.sheet.ink, rng, words[0].box[0], y, words[-1].box[2], y)
        self.y += 8

    def fields(self) -> None:
        """Printed labels, with answers typed or written on a rule, seldom quite in line."""
        rng, writer = self.rng, self.writer
        typed = self._new_style(*rng.choice(((), ("typewriter", "mono"), ("hand", "mono"))))
        ruled = rng.random() < 0.7
        self.pitch = max(self.pitch, 1.3)
        for _ in self._rows(4):
            baseline, x = self._next_row(max(self.style.size, typed.size)), self.left
            while x < self.right - 4 * BODY:
                x = self._put(writer.label(), self.style, (x, self.right), baseline)
                x += rng.uniform(0.35, 1.2) * BODY
                end = min(self.right, x + rng.uniform(4, 16) * BODY)
                if ruled:
                    y = baseline + rng.uniform(0, 5)
                    marks.rule(self.sheet.ink, rng, x - rng.uniform(0, 8), y, end, y)
                if rng.random() < 0.85:
                    text = rng.choice((writer.value, writer.value, writer.title))()
                    lift = rng.uniform(-6, 8) if ruled else 0
                    self._put(text, typed, (x, end), baseline - lift, rng.random() ** 3)
                x = end + rng.uniform(0.5, 2) * BODY

    def table(self) -> None:
        rng, writer, ink = self.rng, self.writer, self.sheet.ink
        widths = np.cumsum([0] + [rng.uniform(1, 2.5) for _ in range(rng.randint(2, 6))])
        edges = self.left + widths / widths[-1] * (self.right - self.left)
        digits = rng.choice("N9")
        makers = (writer.value, writer.amount, writer.title, lambda: writer.fill(digits))
        columns = [(rng.choice(makers), rng.choice((0, 0.5, 1))) for _ in edges[1:]]
        across, down, pad = rng.random() < 0.5, rng.random() < 0.5, rng.uniform(4, 16)
        top, self.pitch = self.y, self.pitch + 0.08 * across
        for row in self._rows(6):
            row_top, baseline = self.y, self._next_row(self.style.size)
            for (make, align), x0, x1 in zip(columns, edges, edges[1:], strict=False):
                if rng.random() < 0.88:
                    text = make() if row else writer.title()
                    self._put(text, self.style, (x0 + pad, x1 - pad), baseline, align)
            if across:
                marks.rule(ink, rng, self.left, row_top, self.right, row_top)
            if rng.random() < 0.08:
                self._shade(self.left, row_top, self.right, self.y)
        for x in edges if down else ():
            marks.rule(ink, rng, x, top, x, self.y)

    def till(self) -> None:
        rng, writer, style = self.rng, self.writer, self.style
        if rng.random() < 0.4:
            style = replace(style, upper=True)
        split = self.right - rng.uniform(4, 7) * BODY
        for _ in self._rows(6):
            baseline, luck = self._next_row(style.size), rng.random()
            if luck < 0.1:  # colons in a column of their own
                colon = self.left + 0.45 * (self.right - self.left)
                self._put(writer.title(), style, (self.left, colon - BODY / 2), baseline)
                x = self._put(":", style, (colon, self.right), baseline)
                self._put(writer.value(), style, (x + BODY / 2, self.right), baseline, luck < 0.05)
                continue
            if luck < 0.35:
                text = f"{writer.label()} {writer.value()} {writer.value() * (luck < 0.15)}"
                self._put(text, style, (self.left, self.right), baseline, rng.choice((0, 0.5)))
                continue
            text = (
                writer.label()
                if luck < 0.55
                else f"{writer.fill('9') * (luck < 0.7)} {writer.item()}"
            )
            x = self._put(text, style, (self.left, split - BODY), baseline, luck < 0.4)
            if rng.random() < 0.05:
                marks.rule(self.sheet.ink, rng, x + 12, baseline - 2, split, baseline - 2)
            self._put(writer.amount(), style, (split, self.right), baseline, 1)

    def heading(self) -> None:
        rng = self.rng
        style = replace(self._new_style(), size=1 + 2.6 * rng.random() ** 3)
        top, baseline = self.y + 4, self._next_row(style.size) + 8
        count = len(self.sheet.words)
        self._put(self.writer.title(), style, (self.left, self.right), baseline, rng.random())
        self.y += 16
        if words := self.sheet.words[count:]:
            pad, luck = rng.uniform(6, 60), rng.random()
            x0, x1 = words[0].quad[0][0] - pad, words[-1].quad[1][0] + pad
            bottom = max(self.y - 4, baseline + DESCENT * style.size)
            if luck < 0.18:
                area = self._area(x0, top, x1, bottom)
                area[:] = 255 - area
            elif luck < 0.3:
                marks.frame(self.sheet.ink, rng, x0, top, x1, bottom)
            elif luck < 0.38:
                self._shade(x0, top, x1, bottom)

    def separator(self) -> None:
        """A rule, drawn or typed. A typed one is not a word."""
        baseline = self._next_row(self.rng.uniform(0.7, 1))
        if self.rng.random() < 0.3:
            marks.rule(self.sheet.ink, self.rng, self.left, baseline - 8, self.right, baseline - 8)
            return
        count, sign = (
            len(self.sheet.words),
            self.rng.choice(("-", "-", "-", "=", "=", "*", "*", ".", "_", "- ", ". ", "* ")),
        )
        pitch = (self.style.font.glyph(sign[0]).advance + self.style.tracking) * self.style.stretch
        repeats = int((self.right - self.left) / max(pitch * self.style.size, 3))
        self._put(sign * repeats, self.style, (self.left, self.right + BODY), baseline)
        del self.sheet.words[count:]

    def figure(self) -> None:
        x, height = self.rng.uniform(self.left, self.right - 200), self.rng.uniform(30, 160)
        area = self._area(x, self.y + 4, x + self.rng.uniform(60, 500), self.y + height)
        marks.figure(area, self.rng)
        self.y += height + 6

    def gap(self) -> None:
        self.y += self.rng.uniform(1, 8) * BODY

    def blots(self) -> None:
        """Dirt where there are no words, which it would make unreadable."""
        rng, side = self.rng, self.sheet.side
        dirt = np.zeros_like(self.sheet.ink)
        for _ in range(rng.randint(2, 16)):
            marks.blot(dirt, rng, rng.uniform(0, side), rng.uniform(0, side))
        for left, top, right, bottom in (word.box for word in self.sheet.words):
            dirt[max(top - 3, 0) : bottom + 3, max(left - 22, 0) : right + 22] = 0
        self.sheet.ink |= dirt

    def margin_note(self) -> None:
        """A line that runs up or down the left margin."""
        sheet, rng, upward = self.sheet, self.rng, self.rng.random() < 0.5
        middle = self.left / 2 if upward else sheet.side - self.left / 2
        text = rng.choice((self.writer.fill("99999999"), self.writer.title(), self.writer.value()))
        self._put(text, self.style, (20, sheet.side - 20), middle + BODY * 0.3, rng.random())
        for _ in range(3 if upward else 1):
            sheet.turn()

    def _area(self, x0: float, y0: float, x1: float, y1: float) -> np.ndarray:
        return self.sheet.ink[max(int(y0), 0) : int(y1), max(int(x0), 0) : int(x1)]

    def _shade(self, x0: float, y0: float, x1: float, y1: float) -> None:
        """A grey or stippled ground behind text."""
        area, rng = self._area(x0, y0, x1, y1), self.rng
        if area.size:
            tint = rng.uniform(20, 70) + rng.uniform(0, 70) * clouds(rng, area.shape, 2)
            np.maximum(area, np.clip(tint, 0, 255).astype(np.uint8), out=area)
