"""Full-text search on the database's own index.

Words are folded here and the database only splits at spaces, so that SQLite, PostgreSQL and the
highlighting agree on what matches.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import msgspec
from django.db import connection
from django.db.models import TextField
from django.db.models.functions import Cast

from dropturk.accounts.models import User
from dropturk.base.validators import LARGEST_ID
from dropturk.scans.models import Scan, ScanPage
from ocr_bridge import layout
from ocr_bridge.layout.hyphens import BROKEN
from ocr_bridge.page import Word

RUNS = re.compile(r"\d+|[^\W\d_]+")
# Neither is a letter or a digit, so no query can spell them, and neither is ASCII, so SQLite
# keeps them inside a term.
JOINT, OWNER = "·", "¤"
LIGATURES = str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i"})
MAX_TERM, MAX_QUERY_WORDS, SNIPPET_WORDS = 60, 40, 18

# The first statement that fills the list of results gives it, or else the last.
MATCHING_PAGES = {
    "sqlite": [
        "SELECT rowid FROM scans_index WHERE scans_index MATCH %(query)s AND rowid < %(before)s"
        " ORDER BY rowid DESC LIMIT %(limit)s"
    ],
    "postgresql": [
        # Its index gives every match, in no order. A common word is sooner found by looking.
        "SELECT id FROM (SELECT id, lexemes FROM scans_scanpage WHERE id < %(before)s"
        " AND scan_id IN (SELECT id FROM scans_scan WHERE owner_id = %(owner)s)"
        " ORDER BY id DESC LIMIT %(newest)s) AS newest"
        " WHERE lexemes @@ %(query)s::tsquery ORDER BY id DESC LIMIT %(limit)s",
        # `id + 0` keeps the planner from walking the primary key in the hope of an early match.
        "SELECT id FROM scans_scanpage WHERE lexemes @@ %(query)s::tsquery AND id + 0 < %(before)s"
        " ORDER BY id + 0 DESC LIMIT %(limit)s",
    ],
}
NEWEST_PAGES = 1000


@dataclass(frozen=True, slots=True)
class Hit:
    page: ScanPage
    # The words around the first match, each with whether it matched.
    snippet: list[tuple[str, bool]]


class Spelling(msgspec.Struct, gc=False):
    """A stored word less its box: decoding thousands of those would wake the garbage collector."""

    text: str


@lru_cache(maxsize=50_000)
def terms_of(word: str) -> tuple[str, ...]:
    """`RM12.50` is found from its start, from `12.50` and from `50`, with any punctuation."""
    decomposed = unicodedata.normalize("NFKD", word).casefold().translate(LIGATURES)
    runs = RUNS.findall("".join(c for c in decomposed if not unicodedata.combining(c)))
    return tuple(JOINT.join(runs[start:])[:MAX_TERM] for start in range(len(runs)))


def spelt(whole: layout.WholeWord, words: Sequence[Word]) -> str:
    """Every spelling by which a word is found, with spaces between them.

    Whether the hyphen at a line's end belongs to the word is a guess, so a broken word is found
    with it and without it. Its later parts are found as the parts of any hyphenated word are.
    """
    if len(whole.positions) == 1:
        return whole.text
    *starts, end = (words[position].text for position in whole.positions)
    return f"{''.join(starts)}{end} {''.join(start[:-1] for start in starts)}{end}"


def index_terms(owner_id: int, words: Sequence[Word]) -> str:
    parts = (part for whole in layout.whole_words(words) for part in spelt(whole, words).split())
    terms = {term for part in parts for term in terms_of(part)}
    return " ".join([f"{OWNER}{owner_id}", *sorted(terms)])


def query_terms(query: str) -> list[str]:
    wanted = dict.fromkeys(terms[0] for word in query.split() if (terms := terms_of(word)))
    return list(wanted)[:MAX_QUERY_WORDS]


def is_prefix(term: str) -> bool:
    return len(term) > 1


def matches(text: str, wanted: list[str]) -> bool:
    return any(
        term.startswith(sought) if is_prefix(sought) else term == sought
        for part in text.split()
        for term in terms_of(part)
        for sought in wanted
    )


def matching_positions(words: Sequence[Word], wanted: list[str]) -> set[int]:
    """A broken word matches as a whole, and then in both of its parts."""
    wholes = layout.whole_words(words) if wanted else []
    return {n for whole in wholes if matches(spelt(whole, words), wanted) for n in whole.positions}


def search(user: User, query: str, *, before: int | None = None, limit: int = 20) -> list[Hit]:
    """The person's pages that hold every word of the query, newest first, from page id `before`."""
    if not (wanted := query_terms(query)):
        return []
    ids = matching_pages(user, wanted, before or LARGEST_ID, limit)
    pages = ScanPage.objects.filter(pk__in=ids, scan__in=Scan.objects.visible_to(user))
    light = pages.defer("terms", "words").annotate(raw_words=Cast("words", TextField()))
    return [
        Hit(page, snippet(page, page.raw_words, wanted))
        for page in light.select_related("scan").order_by("-pk")
    ]


def matching_pages(user: User, wanted: list[str], before: int, limit: int) -> list[int]:
    exact, prefix, both = ('"{}"', '"{}"*', " AND ")
    if connection.vendor == "postgresql":
        exact, prefix, both = ("'{}'", "'{}':*", " & ")
    clauses = [(prefix if is_prefix(term) else exact).format(term) for term in wanted]
    query = both.join([exact.format(f"{OWNER}{user.pk}"), *clauses])
    bounds = {"owner": user.pk, "before": before, "newest": NEWEST_PAGES, "limit": limit}
    with connection.cursor() as cursor:
        for statement in MATCHING_PAGES[connection.vendor]:
            cursor.execute(statement, {"query": query, **bounds})
            if len(rows := cursor.fetchall()) == limit:
                break
    return [pk for (pk,) in rows]


def snippet(page: ScanPage, raw_words: str, wanted: list[str]) -> list[tuple[str, bool]]:
    read = msgspec.json.decode(raw_words, type=list[Spelling])
    shown = spellings = list(page.corrected(word.text for word in read).values())
    if any(not text[-1].isalnum() and BROKEN.fullmatch(text) for text in shown):
        page.words = msgspec.json.decode(raw_words)  # Rejoining needs the boxes after all.
        words = page.reading.words
        whole = layout.whole_words(words)
        shown, spellings = [each.text for each in whole], [spelt(each, words) for each in whole]
    first = next((n for n, text in enumerate(spellings) if matches(text, wanted)), 0)
    start = max(0, first - SNIPPET_WORDS // 3)
    around = slice(start, start + SNIPPET_WORDS)
    pairs = zip(shown[around], spellings[around], strict=True)
    return [(text, matches(spelling, wanted)) for text, spelling in pairs]
