"""The invoice or receipt number."""

import re
from collections.abc import Iterator, Sequence

from ocr_bridge.fields.rows import Row
from ocr_bridge.fields.rules.dates import date_spans
from ocr_bridge.fields.rules.evidence import Candidate, Field, above, best, cues

NUMBER = r"(?:NUMBER|NUMMER|NUMERO|NUM\b|N[O0R]\b|NO(?=\d)|N[°º]|ID\b|\#)"
INVOICE = r"(?:(?:TAX)?[I1L]NV(?:OICE)?|RECHNUNGS?|FACTURE|FACTURA|FATTURA|FACTUUR|INVOIS)"
RECEIPT = r"(?:RECEIPT|RCPT|RESIT|BILL|DOC(?:UMENT)?|SLIP|BELEG|BON|TICKET|CASH\ SALES?|C/?[SB])"
OTHER = r"(?:TRANS(?:ACTION)?|TRN|TRX|CHECK|CHK|ORDER|REF(?:ERENCE)?)"
LABELS = cues(
    (rf"\b{INVOICE}[-.\ ]*{NUMBER}(?:/DATE)?|{NUMBER}[.\ ]*(?:DE\ )?{INVOICE}\b", 7),
    (rf"\b{RECEIPT}[-.\ ]*{NUMBER}|{NUMBER}[.\ ]*{RECEIPT}\b", 5.5),
    (rf"\b{INVOICE}(?=[:\ ])", 4),
    (rf"\b{RECEIPT}(?=\ ?:|\ \S*\d{{4}})", 3),
    (rf"(?<!GST\ )(?<!VAT\ )\b{OTHER}[.\ ]*(?:{NUMBER}|:)", 2.5),
    (r"^(?:NO|NR)\.?\ ?:|^NO\.(?=\ ?\S+$)", 1.5),
)
VALUE = re.compile(
    r"[-.:;#\ ]*(?P<value>(?:[A-Z]{1,4}[- ]?)?[A-Z0-9][A-Z0-9/_.-]*(?<![/_.-]))(?![:,]?\d)"
)
AMOUNT = re.compile(r"\d+[.,]\d\d")


def find_number(rows: Sequence[Row]) -> Field | None:
    return best(candidate for index in range(len(rows)) for candidate in _candidates(rows, index))


def _candidates(rows: Sequence[Row], index: int) -> Iterator[Candidate]:
    row, lateness = rows[index], index / len(rows)
    for label, weight in LABELS:
        for match in label.finditer(row.plain):
            yield from _value_at(row, match.end(), weight - lateness)
    for cell in row.cells:
        heading = above(rows, index, cell)
        for label, weight in LABELS[:2]:
            if (found := label.search(heading)) and not re.search(r"\d", heading[found.end() :]):
                yield from _value_at(cell, 0, weight - lateness - 2)


def _value_at(row: Row, position: int, score: float) -> Iterator[Candidate]:
    if match := VALUE.match(row.plain, position):
        start, end = match.span("value")
        head, _, tail = match["value"].partition(" ")
        if re.fullmatch(NUMBER, head) and tail:
            start = end - len(tail)
        value = row.plain[start:end]
        looks_like_date = len(value) <= 11 and bool(date_spans(value))
        if re.search(r"\d", value) and not looks_like_date and not AMOUNT.fullmatch(value):
            yield Candidate(
                row.text[start:end], row.part(start, end), score - 1.2 * (len(value) < 3)
            )
