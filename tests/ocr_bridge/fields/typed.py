import re

from ocr_bridge.page import Page, Word, quad_of


def page_of(text, slope=0.0):
    """Words placed as a typewriter would, with wide gaps ending a line as engines do."""
    words, line = [], 0
    for row, written in enumerate(text.splitlines()):
        for cell in re.finditer(r"\S+( {1,2}\S+)*", written):
            line += 1
            for match in re.compile(r"\S+").finditer(written, *cell.span()):
                quad = quad_of(12 * match.start(), 30 * row, 12 * match.end(), 30 * row + 20)
                words.append(Word(match[0], tuple((x, y + slope * x) for x, y in quad), 0.99, line))
    return Page(1000, 1000, tuple(words))
