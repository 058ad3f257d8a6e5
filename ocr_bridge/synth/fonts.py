"""Fonts as cached glyph bitmaps of one size, checked for glyphs that would teach wrong labels."""

import copy
import re
import string
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from random import Random

import cv2
import numpy as np
from fontTools.ttLib import TTFont, TTLibError
from PIL import Image, ImageDraw, ImageFont

from ocr_bridge.languages import LANGUAGES, both_cases
from ocr_bridge.synth.glyphs import CAP, Glyph, base_letter, with_accents

ASSETS = Path(__file__).with_name("assets")
SUFFIXES = (".ttf", ".otf", ".woff", ".ttc", ".pcf")
# Fontsource splits a font into a file for each of these, besides the one named "latin".
SUBSETS = ("latin-ext", "vietnamese", "cyrillic", "cyrillic-ext", "greek")
_BASE_LETTERS = {
    letter: base_letter(letter)
    for code in LANGUAGES
    for letter in both_cases(code)
    if base_letter(letter) and letter not in "йЙ"
}

# Kind: (share of the text, pattern of file names). The first match wins.
KINDS = {
    "bitmap": (0.12, r"\.pcf|^px_|vt323|dotgothic|glass|terminus"),
    "hand": (
        0.07,
        r"hand|script|becausewe|breip|comic|delphine|dkg|ecolier|humor|kristi|purisa|tomson",
    ),
    "typewriter": (
        0.16,
        r"cour|cursor|nimbusmono|freemono|liberationmono|cousine|typewriter|typist|tlwgmono"
        r"|special-elite|cmun(tt|tb|vt)|go-mono|compagnon-(roman|light)|ptm",
    ),
    "mono": (0.11, r"mono|cod(e|ing)|consol|ocr|hack|iosevka|lekton|anonymous|3270|ipag|kosugi"),
    "helvetica": (0.19, r"nimbussans|heros|liberationsans|arimo|freesans|tahoma|dejavusans"),
    "times": (0.14, r"nimbusroman|termes|liberationserif|tinos|freeserif|c059|schola|p052|bookman"),
    "didone": (0.04, r"oldstandard|cmun(rm|bx|ti)|playfair|prata|serif-display|didot|bodoni"),
    "book": (
        0.06,
        r"garamond|libertine|gfs|gentium|charis|^pt[fz]|serif|literata"
        r"|spectral|vollkorn|^lora|merriweather",
    ),
    "other": (0.18, r""),
}


@dataclass
class Font:
    name: str
    face: ImageFont.FreeTypeFont
    characters: frozenset[str]
    zoom: float = 1.0  # bitmap fonts come in one size only
    dotted: bool = False
    capitals_only: bool = False
    other_faces: dict[str, ImageFont.FreeTypeFont] = field(default_factory=dict)  # by character
    composed: frozenset[str] = frozenset()  # letters that it lacks, made by adding accents
    strokes: dict[str, np.ndarray] = field(default_factory=dict)  # as a pen has traced them
    _glyphs: dict[str, Glyph] = field(default_factory=dict)

    @cached_property
    def kind(self) -> str:
        return next(k for k, (_, names) in KINDS.items() if re.search(names, self.name.lower()))

    def glyph(self, character: str) -> Glyph:
        if character not in self._glyphs:
            self._glyphs[character] = self._draw(character)
        return self._glyphs[character]

    def small_capital(self, character: str) -> Glyph:
        ink, left, top, advance = self.glyph(character)
        if ink.size:
            size = [max(1, round(0.8 * side)) for side in ink.shape[::-1]]
            ink = cv2.resize(ink, size, interpolation=cv2.INTER_AREA)
        return Glyph(ink, left, round(0.8 * top), 0.83 * advance)

    def _draw(self, character: str) -> Glyph:
        if character in self.composed:
            base = self.glyph(_BASE_LETTERS[character])
            return with_accents(base, character, Random(self.name)) if base.ink.size else base
        face = self.other_faces.get(character, self.face)
        left, top, right, bottom = map(int, face.getbbox(character, anchor="ls"))
        image = Image.new("L", (max(right - left, 1), max(bottom - top, 1)))
        ImageDraw.Draw(image).text((-left, -top), character, 255, face, anchor="ls")
        ink = np.asarray(image)
        if self.zoom != 1:
            dot = np.ones((6, 6), np.uint8)
            if self.dotted:
                dot[0] = dot[:, 0] = dot[1, 1] = dot[1, 5] = dot[5, 1] = dot[5, 5] = 0
            size = [max(1, round(side * self.zoom)) for side in image.size]
            ink = cv2.resize(np.kron(ink, dot), size, interpolation=cv2.INTER_AREA)
        x, y, width, height = cv2.boundingRect(ink)
        return Glyph(
            ink[y : y + height, x : x + width].copy(),
            round(left * self.zoom) + x,
            round(top * self.zoom) + y,
            face.getlength(character) * self.zoom,
        )


def load_font(path: Path) -> list[Font]:
    """The looks that a file offers: none if it is unfit, blocks and dots if it is a bitmap."""
    try:
        fonts = _bitmap_looks(path) if path.suffix == ".pcf" else [_outline(path)]
        return [_with_composed_letters(font) for font in fonts if _vet(font)]
    except (OSError, TTLibError):
        return []


def _face(path: Path, size: float) -> ImageFont.FreeTypeFont:
    return ImageFont.FreeTypeFont(path, size, layout_engine=ImageFont.Layout.BASIC)


def _characters_in(path: Path) -> frozenset[str]:
    with TTFont(path, lazy=True, fontNumber=0) as file:
        return frozenset(map(chr, file.getBestCmap() or ()))


def _outline(path: Path) -> Font:
    characters = _characters_in(path)
    cap = -_face(path, 200).getbbox("H", anchor="ls")[1] if "H" in characters else 140
    size = 200 * CAP / max(cap, 60)
    font = Font(path.name, _face(path, size), characters)
    for subset in SUBSETS if "-latin-" in path.name else ():
        if (part := path.with_name(path.name.replace("-latin-", f"-{subset}-"))).exists():
            added = _characters_in(part) - font.characters
            font.other_faces |= dict.fromkeys(added, _face(part, size))
            font.characters |= added
    return font


def _with_composed_letters(font: Font) -> Font:
    font.composed = frozenset(
        letter
        for letter, base in _BASE_LETTERS.items()
        if letter not in font.characters and base in font.characters
    )
    font.characters |= font.composed
    for letter in font.composed:  # Vetting may have drawn the faulty glyph that this replaces.
        font._glyphs.pop(letter, None)
    return font


def _bitmap_looks(path: Path) -> list[Font]:
    for size in range(6, 33):
        try:
            face = _face(path, size)
        except OSError:  # FreeType accepts only the size that the font was drawn in
            continue
        characters = frozenset(map(chr, [*range(32, 127), *range(161, 256)]))
        cap = Font(path.name, face, characters).glyph("H").ink.shape[0]
        looks = (False, True) if cap <= 11 else (False,)
        return [Font(path.name, face, characters, CAP / cap, dotted) for dotted in looks if cap]
    return []


def _vet(font: Font) -> bool:
    """Forget the font's empty and borrowed glyphs, and say whether the rest can be used."""
    if not font.characters & set(string.ascii_letters):
        return any(c.isalpha() and c > "\u0500" for c in font.characters)
    drawn = defaultdict(list)
    for character in sorted(c for c in font.characters if " " < c <= "ÿ"):
        drawn[font.glyph(character).ink.tobytes()].append(character)
    # Empty glyphs, placeholders, and accented letters drawn without their accent.
    font.characters -= {
        character
        for ink, twins in drawn.items()
        for character in twins
        if not ink or (len(twins) > 1 and character > "~")
    }
    if not font.characters >= set(string.ascii_letters + string.digits + " "):
        return False
    glyph = font.glyph
    # Symbol fonts, and old ones for other scripts, keep something else where accents belong.
    plain = glyph("e").ink
    if "é" in font.characters and _likeness(plain, glyph("é").ink[-len(plain) :]) < 0.3:
        return False
    font.capitals_only = glyph("x").top - glyph("h").top < 2
    solid = np.percentile(glyph("H").ink, 95) > 170 and glyph("o").ink.mean() < 215
    return bool(solid and glyph("m").ink.shape[1] > glyph("i").ink.shape[1] - 2)


def _likeness(a: np.ndarray, b: np.ndarray) -> float:
    a, b = (cv2.resize(ink, (8, 8), interpolation=cv2.INTER_AREA) for ink in (a, b))
    return float(cv2.matchTemplate(a, b, cv2.TM_CCOEFF_NORMED)[0, 0])


def font_files(folder: Path) -> list[Path]:
    """One file for each font. `load_font` finds the other subsets of a font that is split."""
    subset = re.compile(rf"-({'|'.join(SUBSETS)})-\d00-")
    files = (path for path in folder.rglob("*") if path.suffix.lower() in SUFFIXES)
    return sorted(path for path in files if not subset.search(path.name))


@cache
def bundled_fonts() -> tuple[Font, ...]:
    return tuple(font for path in font_files(ASSETS) for font in load_font(path))


class FontLibrary:
    """Fonts to choose from, the common kinds most often. The bundled ones are always there."""

    def __init__(self, fonts: Iterable[Font] = ()) -> None:
        self.fonts = [*bundled_fonts(), *fonts]
        self._kinds: dict[str, list[Font]] = defaultdict(list)
        for font in self.fonts:
            if "A" in font.characters:
                slanted = re.search(r"ital|obli|cmun\w+[iol]\.|(it|[_rb]i)\.", font.name.lower())
                self._kinds[font.kind] += [font] * (1 if slanted else 4)
        self._having: dict[str, list[Font]] = {}
        self._for_language: dict[str, FontLibrary] = {}

    def for_language(self, code: str) -> "FontLibrary":
        """A library that chooses fonts with all of its letters, most often those made for it."""
        if code not in self._for_language:
            letters, library = set(both_cases(code)), copy.copy(self)
            library._kinds = {}
            for kind, fonts in self._kinds.items():
                able = [font for font in fonts if letters <= font.characters]
                if able:
                    library._kinds[kind] = able + 2 * [f for f in able if not letters & f.composed]
            self._for_language[code] = library if library._kinds else self
        return self._for_language[code]

    def choose(self, rng: Random, *kinds: str) -> Font:
        among = [kind for kind in kinds if kind in self._kinds] or list(self._kinds)
        [kind] = rng.choices(among, [KINDS[kind][0] for kind in among])
        return rng.choice(self._kinds[kind])

    def having(self, character: str) -> list[Font]:
        if character not in self._having:
            self._having[character] = [f for f in self.fonts if character in f.characters]
        return self._having[character]
