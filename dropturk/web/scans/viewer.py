"""What the viewer shows of one page of a scan."""

from typing import Any

from dropturk.scans import field_values, results, search
from dropturk.scans.models import DOUBTFUL, Scan, ScanPage
from dropturk.web.page_view import Mark
from ocr_bridge.page import Box, Word, quad_of


def context_for(page: ScanPage, scan: Scan, query: str) -> dict[str, Any]:
    marks = _word_marks(page, scan, search.query_terms(query))
    unread = [Mark(None, "", quad_of(*box), "unread") for box in page.found_layout.unread]
    layouts = scan.pages.filter(layout__tables__0__isnull=False)
    has_tables = layouts.exists() if scan.page_count > 1 else bool(page.found_layout.tables)
    return {
        "page": page,
        "marks": unread + marks,
        "doubtful": [mark for mark in marks if mark.tone == "doubtful"],
        "removed": [mark for mark in marks if mark.tone == "removed"],
        "has_unread": bool(unread),
        "results": {
            key: result
            for key, result in results.RESULTS.items()
            if has_tables or not result.holds_only_tables
        },
    }


def _word_marks(page: ScanPage, scan: Scan, wanted: list[str]) -> list[Mark]:
    words, removed, typeset = page.corrected_words, page.removed_words, set(page.typeset or ())
    positions = list(words)
    hits = {positions[n] for n in search.matching_positions(list(words.values()), wanted)}
    boxes = [v.box for v in field_values.values_of(scan) if v.box and v.page == page.number]

    def tone(position: int, word: Word) -> str:
        if position in removed:
            return "removed"
        if position in hits:
            return "hit"
        if word.confidence < DOUBTFUL and position not in typeset:
            return "doubtful"
        return "field-found" if any(_is_part_of(word, box) for box in boxes) else ""

    def mark(position: int, word: Word) -> Mark:
        can_restore = position in removed or str(position) in page.corrections
        key = position if position not in typeset or can_restore else None
        return Mark(key, word.text, word.quad, tone(position, word), can_restore)

    return [mark(position, word) for position, word in sorted((words | removed).items())]


def _is_part_of(word: Word, box: Box) -> bool:
    """On a tilted page a value's box also covers half of the next row, which must not count."""
    left, top, right, bottom = word.box
    shared_height = min(bottom, box[3]) - max(top, box[1])
    return box[0] < (left + right) / 2 < box[2] and shared_height > 0.8 * (bottom - top)
