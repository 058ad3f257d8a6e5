import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dropturk.scans.search import matching_positions, query_terms, search
from tests.scans.pages import add_page


@pytest.mark.parametrize(
    ("query", "matched"),
    [
        ("cafe", ["Café"]),
        ("CRÈ", ["creme"]),
        ("strasse", ["Straße"]),
        ("12,50", ["RM12.50"]),
        ("кош", ["Кошка"]),
        ("café 50", ["Café", "RM12.50"]),
        ('"cafe* (', ["Café"]),
    ],
)
def test_the_hit_is_found_and_marked(owner, query, matched):
    add_page(owner, "Café creme Straße Кошка RM12.50")
    [hit] = search(owner, query)
    assert [text for text, is_match in hit.snippet if is_match] == matched


@pytest.mark.parametrize("query", ["tea", "cafe tea", "cafe OR tea", "50.12", "c", "", "***"])
def test_every_word_must_be_there(owner, query):
    add_page(owner, "Café 12.50")
    assert search(owner, query) == []


def test_pages_come_newest_first_and_continue_from_a_cursor(owner):
    old, middle, new = (add_page(owner, "invoice") for _ in range(3))
    assert [hit.page for hit in search(owner, "invoice", limit=2)] == [new, middle]
    assert [hit.page for hit in search(owner, "invoice", before=middle.pk)] == [old]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.characters(exclude_categories=["Cs", "Cc"]), max_size=30))
def test_any_text_finds_its_own_page(owner, text):
    page = add_page(owner, text)
    assert [hit.page for hit in search(owner, text, limit=1)] == [page] * bool(query_terms(text))


def test_a_match_is_found_behind_many_newer_pages(owner, monkeypatch):
    monkeypatch.setattr("dropturk.scans.search.NEWEST_PAGES", 2)
    old, _, new = (add_page(owner, text) for text in ("invoice", "letter", "invoice"))
    assert [hit.page for hit in search(owner, "invoice", limit=2)] == [new, old]


@pytest.mark.parametrize("query", ["northern", "nor-thern", "thern", "northern wall"])
def test_a_word_broken_at_a_lines_end_is_found_and_marked_whole(owner, query):
    page = add_page(owner, "the old nor-\nthern wall")
    [hit] = search(owner, query)
    assert hit.snippet[1:3] == [("old", False), ("northern", True)]
    assert matching_positions(page.reading.words, query_terms(query)) >= {2, 3}
