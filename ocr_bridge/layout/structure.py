"""Groups the lines of a page, which are in reading order already, into blocks."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise, zip_longest
from statistics import median
from typing import Literal, TypeAlias

from ocr_bridge.layout.hyphens import text_lines, whole_words
from ocr_bridge.page import Box, Cell, Page, Table, Word

Kind: TypeAlias = Literal["paragraph", "heading", "list_item", "table"]

BULLET = re.compile(r"[•·▪●○■*–-]")
NUMBERING = re.compile(r"\(?(\d{1,2}|[a-z]|[ivx]{2,4})[.)]")
SECTION_NUMBER = re.compile(r"(\d{1,2}\.)+\d{0,2}|[IVX]+\.")
# A heading's level is 1 or 2 from these sizes, as multiples of the size of the page's body text.
TITLE_SIZE, HEADING_SIZE = 1.7, 1.25
# In text heights: a line this long may be prose, unless it has a gap this wide, as a form has.
PROSE_LENGTH, TAB_GAP = 10, 2.5


@dataclass(frozen=True, slots=True)
class FilledCell(Cell):
    words: tuple[Word, ...]

    @property
    def text(self) -> str:
        return " ".join(text_lines(self.words))


@dataclass(frozen=True, slots=True)
class Block:
    """A paragraph, a heading, one item of a list or a table.

    In `text`, broken words are whole and wrapped lines are joined, so a line break remains only
    where the writer meant one, as in an address. A list item's `marker`, such as "•" or "2.", is
    its first word and is left out of `text`. A heading's `level` is 1 to 3. A table's `cells`
    cover its grid row by row, and its `text` has tabs between them.
    """

    kind: Kind
    words: tuple[Word, ...]
    box: Box
    text: str
    level: int = 0
    marker: str = ""
    cells: tuple[FilledCell, ...] = ()

    @property
    def lines(self) -> list[list[Word]]:
        return [list(words) for _, words in groupby(self.words, key=lambda word: word.line)]


class _Line:
    """A line's measures, taken along the direction in which the page's text runs."""

    def __init__(self, words: list[Word], tilt: float) -> None:
        cos, sin = math.cos(tilt), math.sin(tilt)
        starts, ends = ([w.quad[i][0] * cos + w.quad[i][1] * sin for w in words] for i in (0, 1))
        self.words = words
        self.left, self.right = min(starts), max(ends)
        self.first_word_width = ends[0] - starts[0]
        self.top = median(w.quad[0][1] * cos - w.quad[0][0] * sin for w in words)
        self.height = max(1.0, median(math.dist(w.quad[0], w.quad[3]) for w in words))
        self.is_level = abs(math.remainder(_angle(words[0]) - tilt, math.tau)) < math.pi / 4
        self.is_marked = len(words) > 1 and any(
            pattern.fullmatch(words[0].text) for pattern in (BULLET, NUMBERING)
        )
        gaps = [start - end for end, start in zip(ends, starts[1:], strict=False)]
        self.has_tab = max(gaps[self.is_marked :], default=0) > TAB_GAP * self.height


def blocks(page: Page) -> list[Block]:
    """Every word of the page, each in one block, in reading order."""
    if not page.words:
        return []
    tilt = median(map(_angle, page.words))
    lines = [_Line(words, tilt) for words in page.lines]
    body_size = median(
        line.height for line in lines for word in line.words for _ in word.text or " "
    )
    steps = (below.top - above.top for above, below in pairwise(lines))
    spacings = sorted(step / body_size for step in steps if 0.7 < step / body_size < 3.2)
    spacing = spacings[len(spacings) // 3] if len(spacings) > 2 else 1.3
    found = []
    in_tables: dict[int, list[Word]] = defaultdict(list)
    owners = {line: _table_number(line, page.tables) for line in lines}
    for line, number in owners.items():
        if number is not None:
            in_tables[number] += line.words
    for number, stretch in groupby(lines, key=owners.get):
        if number is not None and number in in_tables:
            found.append(_filled(page.tables[number], in_tables.pop(number)))
        elif number is None:
            groups = list(_groups(list(stretch), spacing))
            found += [_text_block(groups, i, body_size) for i in range(len(groups))]
    return found


def _angle(word: Word) -> float:
    (left, top), (right, other_top) = word.quad[:2]
    return math.atan2(other_top - top, right - left)


def _distance(word: Word, box: Box) -> float:
    """From the word's centre to the box, which is 0 inside it."""
    x, y = ((word.quad[0][axis] + word.quad[2][axis]) / 2 for axis in (0, 1))
    return math.hypot(max(box[0] - x, 0, x - box[2]), max(box[1] - y, 0, y - box[3]))


def is_in_table(word: Word, table: Table) -> bool:
    """On a tilted page the corners of a table's box lie outside its cells."""
    near = math.dist(word.quad[0], word.quad[3]) / 2
    return not _distance(word, table.box) and any(
        _distance(word, c.box) <= near for c in table.cells
    )


def _table_number(line: _Line, tables: Sequence[Table]) -> int | None:
    return next((i for i, table in enumerate(tables) if is_in_table(line.words[0], table)), None)


def _filled(table: Table, words: list[Word]) -> Block:
    import numpy as np  # Slow to import, and most pages have no table.

    rows = [list(cells) for _, cells in groupby(table.cells, key=lambda cell: cell.row)]
    boxes = np.array([cell.box for cell in table.cells])
    held = defaultdict(list)
    for word in words:
        centre = np.add(word.quad[0], word.quad[2]) / 2
        outside = np.maximum(boxes[:, :2] - centre, centre - boxes[:, 2:]).clip(0).sum(1)
        held[table.cells[outside.argmin()]].append(word)
    filled = [
        [FilledCell(c.row, c.column, c.row_span, c.column_span, c.box, tuple(held[c])) for c in row]
        for row in rows
    ]
    text = "\n".join("\t".join(cell.text for cell in row) for row in filled)
    cells = tuple(cell for row in filled for cell in row)
    return Block("table", tuple(words), table.box, text, cells=cells)


def _groups(lines: list[_Line], spacing: float) -> Iterator[list[_Line]]:
    group = [lines[0]]
    for line, following in zip_longest(lines[1:], lines[2:]):
        if _stands_apart(group[-1], line, spacing) or _begins_anew(group, line, following):
            yield group
            group = []
        group.append(line)
    yield group


def _stands_apart(above: _Line, line: _Line, spacing: float) -> bool:
    smaller, larger = sorted((above.height, line.height))
    return (
        not (above.is_level and line.is_level)
        or larger > HEADING_SIZE * smaller
        or not 0 < line.top - above.top < (spacing + 0.45) * larger
        or min(above.right, line.right) < max(above.left, line.left)
    )


def _begins_anew(group: list[_Line], line: _Line, following: _Line | None) -> bool:
    """Whether a marker or an indent opens a block, though no space above the line sets it off."""
    above, is_item = group[-1], group[0].is_marked
    wraps = _wraps(above, line, max(other.right for other in (*group, line)))
    ends_sentence = above.words[-1].text.endswith((".", "!", "?", ":", '"', "»"))
    if line.is_marked:
        return is_item or ends_sentence or not wraps
    if is_item:
        return not wraps and line.left < group[0].left + 0.5 * line.height
    indent = (line.left - above.left) / line.height
    returns = following is not None and abs(following.left - above.left) < 0.5 * line.height
    is_prose = line.right - line.left > PROSE_LENGTH * line.height and not line.has_tab
    return 0.7 < indent < 6 and returns and is_prose and (ends_sentence or not wraps)


def _wraps(above: _Line, line: _Line, margin: float) -> bool:
    """Whether `line` began only because its first word had no room at the end of `above`."""
    return (
        above.right - above.left > PROSE_LENGTH * above.height
        and not (above.has_tab or line.has_tab)
        and above.right + line.first_word_width + 1.5 * line.height > margin
    )


def _text_block(groups: list[list[_Line]], index: int, body_size: float) -> Block:
    group = groups[index]
    words = tuple(word for line in group for word in line.words)
    lefts, tops, rights, bottoms = zip(*(word.box for word in words), strict=True)
    box = min(lefts), min(tops), max(rights), max(bottoms)
    neighbours = groups[max(index - 1, 0) : index] + groups[index + 1 : index + 2]
    in_list = group[0].is_marked and any(other[0].is_marked for other in neighbours)
    following = groups[index + 1] if index + 1 < len(groups) else []
    if not in_list and (level := _heading_level(group, following, body_size)):
        return Block("heading", words, box, " ".join(text_lines(words)), level=level)
    text = _flowed(group, words)
    if in_list or words[0].text == "•":
        marker = words[0].text
        return Block("list_item", words, box, text.removeprefix(marker).lstrip(), marker=marker)
    return Block("paragraph", words, box, text)


def _heading_level(group: list[_Line], following: list[_Line], body_size: float) -> int:
    """0 for a block that is no heading."""
    texts = [word.text for line in group for word in line.words]
    text = " ".join(texts)
    is_short = len(group) <= 3 and len(texts) <= 16
    is_plain = all(line.is_level and not line.has_tab for line in group)
    if not (is_short and is_plain and sum(map(str.isalpha, text)) > max(2, len(text) / 2)):
        return 0
    size = median(line.height for line in group) / body_size
    if size >= HEADING_SIZE:
        return 1 if size >= TITLE_SIZE else 2
    # In the body's own size, a heading is a lone line that is no sentence and that prose follows.
    opens_prose = len(following) > 1 and _wraps(following[0], following[1], following[1].right)
    is_title = text[0].isupper() or SECTION_NUMBER.fullmatch(texts[0])
    is_lone = len(group) == 1 and len(texts) <= 10 and text[-1] not in ".,;:!?"
    return 3 if opens_prose and is_title and is_lone and size > 0.9 else 0


def _flowed(group: list[_Line], words: Sequence[Word]) -> str:
    margin = max(line.right for line in group)
    after_break = {b.words[0].line for a, b in pairwise(group) if not _wraps(a, b, margin)}
    pieces = []
    for whole in whole_words(words):
        first = whole.positions[0]
        begins_line = words[first].line != words[first - 1].line
        pieces += ["\n" if begins_line and words[first].line in after_break else " ", whole.text]
    return "".join(pieces[1:])
