"""Who issued the document: a name near the top, best with a legal form and an address below."""

import math
import re
import statistics
from collections.abc import Sequence
from dataclasses import replace

from ocr_bridge.fields.rows import Row
from ocr_bridge.fields.rules.dates import date_spans
from ocr_bridge.fields.rules.evidence import Candidate, Field, best, cues, weigh
from ocr_bridge.fields.rules.names import LEGAL_FORM, SURE, TRADE, WELL_KNOWN, known_words, mended

HEAD_ROWS = 14
# The most that a line can score by its place, its size and being in a web address.
TOP_OF_PAGE = 6.1
ADDRESS = r"""^(NO|LOT|UNIT|LEVEL|SUITE)\W*[A-Z]?\W?\d|^\d+[A-Z]?,|STRASS?E|STR\.
    |\b(JALAN|JLN|LORONG|PERSIARAN|ROAD|AVENUE|AVE|BLVD|BOULEVARD|LANE|DRIVE|HWY|HIGHWAY|FLOOR|RUE
        |CALLE|BOX|SUITE)\b|\bSTREET\b(?!\ [A-Z]{3,}$)
    |\d.*\b(ST|RD|DR|WAY|SQUARE|SQ|PLACE|PLAZA|COURT|TERRACE|QUAY|PARKWAY|PKWY|TAMAN|BANDAR)\b
    |\b(VIA|VIALE|PIAZZA|AVENIDA|RUA|\w+(PLATZ|GASSE|WEG|STRAAT|GATAN))\b.*\d
    |\b\d{5}\ [A-Z]{3}|\b[A-Z]{2},?\ \d{5}\b|,\ [A-Z]{2}(\ \#\d+)?$
    |\b[A-Z]{1,2}\d\d?\ \d[A-Z]{2}$"""
# A house number or a quantity. Few names start with one, and those need other evidence.
LEADING_NUMBER = re.compile(r"\d[\d/-]*[A-Z]?,? ")
REGISTRATION = r"""\(?\ ?\b(CO(MPANY)?|REG|ROC|BR)\W*(REG\W*)?(NO|NUM)
    |\(?\b[A-Z]{0,3}\d{5,10}\ ?[-.]?\ ?[A-Z]\b|\([A-Z]{0,3}\d{5,}"""
CONTACT = r"\b(TEL|FAX|PHONE|H/P|E-?MAIL)\b|WWW|HTTP|\.COM\b|@\w+\.|\d{3}[-\ ]\d{3,4}[-\ ]?\d{3}"
HEADINGS = r"""INVOICE|RECEIPT|RECHNUNG|FA[CT]TUR|QUITTUNG|\bBILL\b|STATEMENT|\bCASH(\ SALES?)?$
    |THANK|WELCOME|\bCOPY\b|ORIGINAL|DUPLICATE|REPRINT|POSTED|\bPAID\b|SURVEY|FEEDBACK"""
FORM_LABELS = r"""\b(GST|VAT|ABN|TAX|DATE|TIME|TABLE|CASHIER|TOTAL\W*\d|QTY|PAGE|ORDER(ED)?|CUSTOMER
    |DESCRIPTION|NUMBER|GUESTS?|MANAGER|SERVER)\b"""
SLOGAN = r"\b(YOU|YOURS?|OUR|WE)\b|[A-Z]{3}[!?]$"
NAME_CUES = cues(
    (TRADE, 1.2),
    (ADDRESS, -5),
    (CONTACT, -6),
    (FORM_LABELS, -5),
    (HEADINGS, -6),
    (SLOGAN, -3),
    (r"FORMERLY|LICENSEE|FRANCHISEE|MEMBER\ OF|SUBSIDIARY", -5),
    (r":|\d[.,]\d\d\b", -2),
)
DOMAIN = re.compile(r"(?:WWW\.|@)\S+|\S+\.COM?\b")
TOWN = re.compile(r"([A-Z][A-Z ]+?)[,.]? [A-Z]{2},? \d{5}")
PRICE = re.compile(r"\d[.,]\d\d\b(?![.,/-]\d)")
CUSTOMER = re.compile(
    r"\b(BILL(ED)?|SHIP|SOLD|INVOICE|DELIVER|ISSUED) TO\b|^(TO|CUSTOMER|CLIENT|ATTN|BUYER)\b"
)
INTRODUCTION = re.compile(
    r"""\W*((WELCOME\ TO|THANKS?\ (YOU\ )?FOR\ \w+\ (AT|WITH)
    |(OWNED|OPERATED|MANAGED|SOLD)\ BY|DIMILIKI\ OLEH|FROM:|SELLER:)\W*)?""",
    re.VERBOSE,
)
AFTERWORD = re.compile(
    rf"{REGISTRATION}|\ [|·•]\ |\ ((TAX\ )?INVOICE|POSTED|PAID|COPY)$|\(\d", re.VERBOSE
)


def find_vendor(rows: Sequence[Row], is_sale: bool) -> Field | None:
    """Unless the page is known for a sale, standing at its top does not make a line a name."""
    if not rows:
        return None
    first_page = [row for row in rows if row.page == rows[0].page]
    known = known_words(rows)
    first_page[:HEAD_ROWS] = [mended(row, known) for row in first_page[:HEAD_ROWS]]
    page = _Page(first_page)
    candidates = (
        candidate
        for index, row in enumerate(first_page)
        for cell in row.cells
        if (candidate := _candidate(page, index, cell))
    )
    return best(c if is_sale else replace(c, score=c.score - TOP_OF_PAGE) for c in candidates)


class _Page:
    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows = rows
        self.usual_height = statistics.median(row.height for row in rows)
        self.domains = " ".join(name for row in rows for name in DOMAIN.findall(row.plain))
        self.towns = {town for row in rows[:HEAD_ROWS] for town in TOWN.findall(row.plain)}

    def over(self, index: int, cell: Row) -> list[Row]:
        return _column(self.rows[max(0, index - 2) : index], cell)

    def under(self, index: int, cell: Row) -> list[Row]:
        return _column(self.rows[index + 1 : index + 3], cell)


def _candidate(page: _Page, index: int, cell: Row) -> Candidate | None:
    start, end = _name_span(cell)
    name, plain, where = cell.text[start:end], cell.plain[start:end], cell.part(start, end)
    if sum(map(str.isalpha, plain)) < 2 or (index >= HEAD_ROWS and not LEGAL_FORM.search(plain)):
        return None
    score = sum(amount * weight for amount, weight in _evidence(page, index, cell, start, end))
    over, under = page.over(index, cell), page.under(index, cell)
    while over and _continues(over[-1], plain):
        line = over.pop()
        name, plain = f"{line.text} {name}", f"{line.plain} {plain}"
        where = Row(line.words + where.words, cell.page)
    if under and plain.endswith("&"):
        name, where = f"{name} {under[0].text}", Row(where.words + under[0].words, cell.page)
    return Candidate(name, where, score, read_well=_read_well(where))


def _evidence(
    page: _Page, index: int, cell: Row, start: int, end: int
) -> list[tuple[float, float]]:
    """How far each sign holds of this part of a cell, and what it counts for.

    The weights follow a logistic regression on the training receipts of SROIE and WildReceipt.
    """
    rows, plain = page.rows, cell.plain[start:end]
    over, under = page.over(index, cell), page.under(index, cell)
    letters, legal = sum(map(str.isalpha, plain)), bool(LEGAL_FORM.search(plain))
    is_registered = bool(AFTERWORD.search(cell.plain, end))
    is_first = _may_be_a_name(cell) and not any(map(_may_be_a_name, rows[: min(index, HEAD_ROWS)]))
    first_letters = re.sub(r"\W", "", plain)[:5]
    return [
        (True, 3),
        *((bool(cue.search(plain)), weight) for cue, weight in NAME_CUES),
        (math.log1p(min(index, HEAD_ROWS)), -2.2),
        (is_first, 0.6),
        (len(first_letters) >= 4 and first_letters in page.domains, 1),
        (plain in page.towns, -2),
        (not (legal or is_registered) and bool(LEADING_NUMBER.match(plain)), -4.5),
        (index > 2 and bool(PRICE.search(rows[index].plain)), -4),
        (legal, 4.5),
        (is_registered, 1),
        (bool(under and re.search(REGISTRATION, under[0].plain, re.VERBOSE)), 2),
        (bool(under and _is_address(under[0].plain)), 1.1),
        (bool(under and _is_address(under[-1].plain)), 0.75),
        (min(cell.height / page.usual_height - 1, 1), 1.5),
        (1 - statistics.fmean(word.confidence for word in cell.part(start, end).words), -5),
        (letters < 4, -1.5),
        (letters < 0.6 * len(plain.replace(" ", "")) or bool(date_spans(plain)), -4),
        (cell.text[start:end].islower(), -2),
        (not legal and any(_is_address(other.plain) for other in over), -2.5),
        (any(CUSTOMER.search(other.plain) for other in [*over, cell]), -8),
    ]


def _is_address(plain: str) -> bool:
    return bool(re.search(ADDRESS, plain, re.VERBOSE))


def _read_well(name: Row) -> float:
    """Doubt about a legal form, a trade or an initial is mostly about its spaces and dots."""
    unknown = (word for word in name.words if not WELL_KNOWN.search(word.text.upper()))
    return min((word.confidence for word in unknown), default=SURE)


def _may_be_a_name(row: Row) -> bool:
    is_clear = min(word.confidence for word in row.words) > 0.5
    return is_clear and sum(map(str.isalpha, row.plain)) >= 4 and weigh(row.plain, NAME_CUES) >= 0


def _name_span(cell: Row) -> tuple[int, int]:
    """Without a greeting before the name or a registration number after it."""
    introduction = INTRODUCTION.match(cell.plain)
    start = introduction.end() if introduction and cell.plain[0] != "(" else 0
    afterword = AFTERWORD.search(cell.plain, start)
    end = afterword.start() if afterword else len(cell.plain)
    forms = list(LEGAL_FORM.finditer(cell.plain, start, end))
    if forms and re.search(r"\d", cell.plain[forms[-1].end() : end]):
        end = forms[-1].end()
    return start, len(cell.plain[:end].rstrip(" ,-*=:(|"))


def _column(rows: Sequence[Row], cell: Row) -> list[Row]:
    left, _, right, _ = cell.box
    return [
        other for row in rows for other in row.cells if other.box[0] < right and other.box[2] > left
    ]


def _continues(previous: Row, plain: str) -> bool:
    """A long name wraps, and what is left for its second line names nobody on its own."""
    if weigh(previous.plain, NAME_CUES) < 0 or LEGAL_FORM.search(previous.plain):
        return False
    distinctive = re.sub(rf"{LEGAL_FORM.pattern}|{TRADE}|\(.*?\)|\W", "", plain, flags=re.VERBOSE)
    unopened = plain.count(")") > plain.count("(") and "(" in previous.plain
    return not distinctive or unopened or previous.plain.endswith("&") or plain.startswith("&")
