"""Who issued the document: a name near the top, best with a legal form and an address below."""

import re
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rapidfuzz import process
from rapidfuzz.distance import Hamming

from ocr_bridge.fields.rows import Row
from ocr_bridge.fields.rules.dates import date_spans
from ocr_bridge.fields.rules.evidence import Candidate, Field, best, cues, weigh
from ocr_bridge.page import Word

HEAD_ROWS = 14
# The most that a line can score by its place, its size and being repeated.
TOP_OF_PAGE = 6.2
SURE = 0.9
MIN_MENDED = 5
TWO_WORD_FORMS = ("SDN BHD", "PTY LTD", "PTE LTD", "PVT LTD")
LEGAL_FORM = re.compile(
    r"""([S5][DO0][NH]\W*[B8][HM][DO0]|\bGMBH(\ &\ CO\.?\ KG)?|\bINC\b(?!\W*(GST|VAT|TAX))
    |\b(SDN|BHD|BERHAD|[S5]/[B8]|PLT|LTD|LIMITED|LLC|LLP|PLC|CORP|CORPORATION)\b
    |\b(SB|AG|KG|OHG|UG|SARL|SAS|SRL|SPA|OY|AB|APS)$
    |\b(S\.A|S\.L|S\.R\.L|S\.P\.A|B\.?V|N\.V|E\.K)\.?$)\.?""",
    re.VERBOSE,
)
TRADE = r"""\b(ENTERPRISES?|TRADING|COMPANY|CO|GROUP|HOLDINGS?|SERVICES?|SUPPLIES|MARKETING
    |INTERNATIONAL|INDUSTRIES|RESTAURANTS?|RESTORAN|CAFE|COFFEE|BAKERY|KITCHEN|PIZZA|GRILL|BISTRO
    |BAR|GIFTS?|HOTEL|PHARMACY
    |CONFECTIONERY|HARDWARE|ELECTRICAL|STATIONERY|BOOKS?|SHOP|STORES?|MART|CENTRE|CENTER
    |(SUPER|HYPER)?MARKET|PERNIAGAAN|SYARIKAT|KEDAI|PASARAYA)\b"""
TRADE_WORDS = set(re.findall(r"[A-Z]{7,}?(?=S\?|\b)", TRADE))
WELL_KNOWN = re.compile(rf"{LEGAL_FORM.pattern}|{TRADE}|^\W*\w?\W*$", re.VERBOSE)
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
    (TRADE, 1.5),
    (ADDRESS, -5),
    (CONTACT, -6),
    (FORM_LABELS, -5),
    (HEADINGS, -6),
    (SLOGAN, -3),
    (r"FORMERLY|LICENSEE|FRANCHISEE|MEMBER\ OF|SUBSIDIARY", -5),
    (r":|\d[.,]\d\d\b", -2),
)
BELOW_CUES = cues((REGISTRATION, 2), (ADDRESS, 1.5))
PRICE = re.compile(r"\d[.,]\d\d\b(?![.,/-]\d)")
CUSTOMER = re.compile(
    r"\b(BILL(ED)?|SHIP|SOLD|INVOICE|DELIVER|ISSUED) TO\b|^(TO|CUSTOMER|CLIENT|ATTN|BUYER)\b"
)
INTRODUCTION = re.compile(
    r"""\W*((WELCOME\ TO|THANKS?\ (YOU\ )?FOR\ \w+\ (AT|WITH)
    |(OWNED|OPERATED|MANAGED|SOLD)\ BY|FROM:|SELLER:)\W*)?""",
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
    sure = {w.text.upper() for row in rows for w in row.words if w.confidence >= SURE}
    known = sorted(
        word for word in sure | TRADE_WORDS if len(word) >= MIN_MENDED and word.isalpha()
    )
    first_page[:HEAD_ROWS] = [_mended(row, known) for row in first_page[:HEAD_ROWS]]
    usual_height = statistics.median(row.height for row in first_page)
    return best(
        candidate if is_sale else replace(candidate, score=candidate.score - TOP_OF_PAGE)
        for index in range(len(first_page))
        for cell in first_page[index].cells
        for candidate in _candidates(first_page, index, cell, usual_height)
    )


def _mended(row: Row, known: Sequence[str]) -> Row:
    """A doubtful word gives way to one a letter off that is common in names or clear elsewhere."""
    words = _with_legal_form_mended(list(row.words))
    for index, word in enumerate(words):
        bare = word.text.strip(".,()")
        if word.confidence < SURE and not LEGAL_FORM.fullmatch(bare.upper()):
            near = process.extractOne(bare.upper(), known, scorer=Hamming.distance, score_cutoff=1)
            if near and near[1] and len(near[0]) == len(bare):
                mended = near[0].capitalize() if bare[-1].islower() else near[0]
                text = word.text.replace(bare, mended)
                words[index] = replace(word, text=text, confidence=max(word.confidence, 0.7))
    return Row(tuple(words), row.page)


def _with_legal_form_mended(words: list[Word]) -> list[Word]:
    """A name's doubtful last words that are nearly a legal form of two words are taken for it."""
    for index in range(1, len(words) - 1):
        pair = words[index : index + 2]
        read = " ".join(word.text.upper().rstrip(".,") for word in pair)
        near = process.extractOne(read, TWO_WORD_FORMS, scorer=Hamming.distance, score_cutoff=2)
        if (
            near
            and near[1]
            and len(read) == len(near[0])
            and min(w.confidence for w in pair) < SURE
        ):
            form = near[0].title() if pair[1].text.rstrip(".,")[-1].islower() else near[0]
            words[index : index + 2] = [
                replace(word, text=text) for word, text in zip(pair, form.split(), strict=True)
            ]
    return words


def _candidates(
    rows: Sequence[Row], index: int, cell: Row, usual_height: float
) -> Iterator[Candidate]:
    start, end = _name_span(cell)
    plain = cell.plain[start:end]
    letters = sum(map(str.isalpha, plain))
    legal = LEGAL_FORM.search(plain)
    if letters < 2 or (index >= HEAD_ROWS and not legal):
        return
    is_address = bool(re.search(ADDRESS, plain, re.VERBOSE))
    names_above = sum(map(_may_be_a_name, rows[: min(index, HEAD_ROWS)]))
    elsewhere = "".join(row.plain for row in rows if row is not rows[index]).replace(" ", "")
    first_words = "".join(plain.split()[:2])
    over, under = (
        _column(rows[max(0, index - 2) : index], cell),
        _column(rows[index + 1 : index + 3], cell),
    )
    name, where = cell.text[start:end], cell.part(start, end)
    confidence = statistics.fmean(word.confidence for word in where.words)
    evidence = (
        (True, 3 + weigh(plain, NAME_CUES) - 0.3 * min(index, HEAD_ROWS)),
        (not names_above and _may_be_a_name(cell), 1),
        (not is_address and len(first_words) >= 5 and first_words in elsewhere, 0.7),
        (not legal and LEADING_NUMBER.match(plain) is not None, -4.5),
        (PRICE.search(rows[index].plain) is not None and index > 2, -4),
        (legal is not None, 5),
        (AFTERWORD.search(cell.plain, end) is not None, 1),
        (True, weigh(under[0].plain, BELOW_CUES) if under else 0),
        (True, 0.5 * weigh(under[-1].plain, BELOW_CUES) if under else 0),
        (True, 1.5 * min(cell.height / usual_height - 1, 1)),
        (True, 5 * (confidence - 1)),
        (letters < 4, -1.5),
        (letters < 0.6 * len(plain.replace(" ", "")) or bool(date_spans(plain)), -4),
        (name.islower(), -2),
        (not legal and any(re.search(ADDRESS, other.plain, re.VERBOSE) for other in over), -2.5),
        (any(CUSTOMER.search(other.plain) for other in [*over, cell]), -8),
    )
    while over and _continues(over[-1], plain):
        line = over.pop()
        name, plain = f"{line.text} {name}", f"{line.plain} {plain}"
        where = Row(line.words + where.words, cell.page)
    score = sum(weight for holds, weight in evidence if holds)
    yield Candidate(name, where, score, read_well=_read_well(where))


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
