"""The layout step: orders a page's words, numbers their lines and finds its tables."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import median

from ocr_bridge.imaging import Pixels
from ocr_bridge.layout.order import sections
from ocr_bridge.layout.phrases import Phrase, Row, in_rows, level_runs, without_marker
from ocr_bridge.layout.rules import Rules, find_rules
from ocr_bridge.layout.structure import is_in_table
from ocr_bridge.layout.tables import Grid, aligned_tables, is_till_roll, ruled_tables
from ocr_bridge.page import Page, Table, Word


def arrange(page: Page, image: Pixels) -> Page:
    """`image` is the upright page. Neighbouring words with the same `line` must share a line.

    Lines that run up or down the page come last.
    """
    frame, runs, sideways = level_runs(page.words)
    rules, across = Rules(), in_rows(runs)
    tabbed = [run.height for row in across if len(without_marker(row)) > 1 for run in row]
    may_have_tables = len(tabbed) >= 4
    on_till_roll = may_have_tables and is_till_roll(across)
    if may_have_tables:
        # Tables are often set smaller than the text around them.
        small = max(sorted(tabbed)[len(tabbed) // 4], 0.6 * median(run.height for run in runs))
        rules = find_rules(image, frame, runs, small)
    ruled, runs = ruled_tables(runs, rules, on_till_roll)
    # Until its turn comes, a table stands among the runs as one that has no words.
    stand_ins = {grid.stand_in(): grid for grid in ruled}
    lines: list[list[Word]] = []
    tables: list[Table] = []
    sideways.sort(key=lambda line: line[0].quad[0])
    for rows in sections([*runs, *stand_ins], rules.across):
        parts = aligned_tables(rows, rules, on_till_roll) if may_have_tables else rows
        for part in _with_ruled_tables(parts, stand_ins):
            if isinstance(part, Grid):
                tables.append(part.table(frame))
                # Text on its side in a table is usually the heading of a narrow column.
                headings = [line for line in sideways if is_in_table(line[0], tables[-1])]
                sideways = [line for line in sideways if line not in headings]
                lines += [*headings, *map(_words, part.lines())]
            else:
                lines.append(_words(part))
    words = (
        replace(word, line=number) for number, line in enumerate(lines + sideways) for word in line
    )
    return replace(page, words=tuple(words), tables=tuple(tables))


def _with_ruled_tables(
    parts: Iterable[Row | Grid], stand_ins: dict[Phrase, Grid]
) -> Iterator[Row | Grid]:
    for part in parts:
        if isinstance(part, Grid):
            yield part
            continue
        if text := [run for run in part if run.words]:
            yield text
        yield from (stand_ins[run] for run in part if not run.words)


def _words(row: Sequence[Phrase]) -> list[Word]:
    return [placed.word for phrase in row for placed in phrase.words]
