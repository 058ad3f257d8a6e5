"""Finding the tokens that a label means, though they were read a little differently."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec.structs import replace
from rapidfuzz.distance import Indel

from ocr_bridge.fields.schema import Value
from ocr_bridge.fields.tokens import Token, box_around, text_of, tokens_of
from ocr_bridge.metrics import overlaps
from ocr_bridge.page import Box, Page

# With no box to go by, a label is placed only on text that is at least this much like it.
MIN_LIKENESS = 0.8
MAX_TOKENS = 40


def comparable(text: str) -> str:
    """Values are compared without case, spaces and signs."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).upper())


def locate(values: Sequence[Value], tokens: Sequence[Token]) -> list[list[range]]:
    """For each value, the runs of tokens that hold it. A run lies within one row."""
    return [
        _under_box(value.text, value.box, tokens) if value.box else _by_text(value.text, tokens)
        for value in values
    ]


def placed(values: Sequence[Value], pages: Sequence[Page]) -> list[Value]:
    """The values with their rows. One that had no box is given as the lines where it was found."""
    result = []
    tokens = {page.number: tokens_of(page) for page in pages}
    for value in values:
        if value.box:
            own = tokens.get(value.page, [])
            runs = locate([value], own)[0]
            row = own[runs[0].start].row if runs else _nearest_row(value.box, own)
            result.append(replace(value, row=row))
        else:
            lines = [line for n, own in tokens.items() for line in _lines_of(value, n, own)]
            result += [line for line in lines if line not in result] if lines else [value]
    return result


def with_a_place(value: Value, page: Page, others: Sequence[Value]) -> Value:
    """A typed value, at the first place that has its text and that none of the others has."""
    if value.box:
        return placed([value], [page])[0]
    taken = {other.box for other in others}
    lines = _lines_of(value, page.number, tokens_of(page))
    line = next((line for line in lines if line.box not in taken), None)
    return replace(value, box=line.box, row=line.row) if line else value


def text_under(box: Box, page: Page) -> str:
    tokens = tokens_of(page)
    covered, _ = overlaps([token.box for token in tokens], [box])
    return text_of([token for token, (share,) in zip(tokens, covered, strict=True) if share > 0.5])


def _lines_of(value: Value, page: int, tokens: Sequence[Token]) -> Iterator[Value]:
    """A label that lies on one line keeps its own spelling. Otherwise each line is as read."""
    for run in _by_text(value.text, tokens):
        part = tokens[run.start : run.stop]
        text = value.text if likeness(value.text, tokens, run) >= MIN_LIKENESS else text_of(part)
        yield Value(value.field, text, box_around([t.box for t in part]), page, row=part[0].row)


def _nearest_row(box: Box, tokens: Sequence[Token]) -> int:
    def distance(token: Token) -> float:
        left, top, right, bottom = token.box
        return abs(top + bottom - box[1] - box[3]) + abs(left + right - box[0] - box[2]) / 20

    return min(tokens, key=distance).row if tokens else 0


def _under_box(text: str, box: Box, tokens: Sequence[Token]) -> list[range]:
    """On a tilted page a box also covers parts of other rows, so the text decides among them."""
    covered, _ = overlaps([token.box for token in tokens], [box])
    inside = [index for index, share in enumerate(covered[:, 0]) if share > 0.3][:MAX_TOKENS]
    runs = [
        range(first, last + 1)
        for first in inside
        for last in inside
        if first <= last and tokens[first].row == tokens[last].row
    ]
    if not runs:
        return []
    _, shared = overlaps([box_around([tokens[i].box for i in run]) for run in runs], [box])
    alike = [likeness(text, tokens, run) for run in runs]
    best = max(range(len(runs)), key=lambda index: alike[index] + 0.5 * shared[index, 0])
    # A box may also have been drawn around several lines.
    whole = _by_row([index for index in inside if covered[index, 0] > 0.6], tokens)
    if len(whole) > 1 and likeness(text, tokens, *whole) > alike[best] + 0.1:
        return whole
    return [runs[best]]


def _by_text(text: str, tokens: Sequence[Token]) -> list[range]:
    """Every place where the best match stands, since nothing says which one was meant."""
    scored = [(likeness(text, tokens, run), run) for run in _runs_as_long_as(text, tokens)]
    best = max((alike for alike, _ in scored), default=0)
    found: list[int] = []
    for alike, run in scored:
        if alike == best >= MIN_LIKENESS and (not found or run.start > found[-1]):
            found += run
    return _by_row(found, tokens)


def _runs_as_long_as(text: str, tokens: Sequence[Token]) -> Iterator[range]:
    wanted = len(_squeezed(text))
    for first in range(len(tokens)):
        length = 0
        for last in range(first, min(first + MAX_TOKENS, len(tokens))):
            length += len(tokens[last].text)
            if length > 1.3 * wanted + 1:
                break
            if length >= 0.7 * wanted:
                yield range(first, last + 1)


def _by_row(indices: Sequence[int], tokens: Sequence[Token]) -> list[range]:
    rows = (list(row) for _, row in groupby(indices, key=lambda index: tokens[index].row))
    return [range(row[0], row[-1] + 1) for row in rows]


def likeness(text: str, tokens: Sequence[Token], *runs: range) -> float:
    read = "".join(tokens[index].text for run in runs for index in run)
    return Indel.normalized_similarity(_squeezed(text), read.upper())


def _squeezed(text: str) -> str:
    return "".join(text.upper().split())
