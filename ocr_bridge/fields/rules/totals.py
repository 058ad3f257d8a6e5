"""The amount to pay. Labels propose it, and the sums around it confirm it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ocr_bridge.fields.rows import Row
from ocr_bridge.fields.rules.evidence import Candidate, Field, above, best, cues, weigh
from ocr_bridge.languages import CURRENCY_SIGNS

AMOUNT = re.compile(
    r"""(?<![\d/])(?<!\d[.,:])
    (?P<whole>\d{1,3}(?:(?P<mark>[,.'’])\d{3})(?:(?P=mark)\d{3})*|\d{1,2}(?:,\d\d)+,\d{3}|\d{1,9}
        |(?<![\w.])(?=\.\d\d))
    (?:(?:\ ?[.,]\ ?(?!\d\d,)|[.,])(?P<cents>\d\d)|[.,](?P<tenths>\d)|[.,]-)?
    (?!\d|[.,/:-]\d|\ ?%)""",
    re.VERBOSE,
)
# "1 234,50" and "1 234 €" are each one number. With a point, "2 234.50" is a count and a price.
THOUSANDS_SPACE = re.compile(
    r"(?<=\d) (?=\d{3}( \d{3})*"
    rf"(,\d\d\b|,-| ?[{CURRENCY_SIGNS}](?! ?\d)|( ?[^\W\d]{{2,3}}\.?)?$))"
)
CURRENCY = re.compile(
    rf"[{CURRENCY_SIGNS}]"
    r"|(?<![A-Z])(RM|MYR|USD|EUR|GBP|CHF|SGD|AUD|CAD|INR|JPY|IDR|RP|RS|KR)(?![A-Z])\.?"
)
TOTAL = r"(T[O0][TI1L]A[LI1]?|\b[TI1F]?OTAL|\bTOT\b|\bTT?L\b|JUMLAH|SUMME|GESAMT|TOTAAL)"
TAX = r"(GST|TAX|VAT|SST|HST|MWST|UST|TVA|IVA|BTW)"
TENDERED = re.compile(
    r"CASH(?!IER)|TUNAI|TENDER|\bPAID|PAYMENT|RECEIVED|ACCEPTED|\bBAR\b|GEGEBEN|ESPECES|EFECTIVO"
)
CHANGE = re.compile(r"CHANGE|\bCHG\b|\bBAKI\b|RUCKGELD|ZURUCK|RENDU|CAMBIO|RESTO\b")
ROUNDING = re.compile(r"ROUND|\bRND|\bADJ")
TAX_SUMMARY = re.compile(rf"{TAX}\W*(SUMM|ANALY|CODE|BREAKDOWN)|SUMMARY")
DUE = r"""(AMOUNT|AMT|BALANCE|BAL)\W*(DUE|PAYABLE)|TO\ (BE\ )?PA(Y|ID)|PAYABLE
    |ZU\ ZAHLEN|A\ PAYER|A\ PAGAR|TE\ BETALEN|(RECHNUNGS|END|ZAHL)BETRAG"""
NOT_INCLUDING = r"^(?!.*(IN[CK]|WITH|AFTER|\+)).*"
LABELS = cues(
    (rf"{TOTAL}|{DUE}", 5),
    (rf"GRAND|\bNETT?\b|FINAL|ROUNDED|AFTER|\bDUE\b|\bTTC\b|BRUTTO|{DUE}", 1.5),
    (r"\bIN[CK]|WITH", 0.7),
    (r"AMOUNT|\bAMT|PAID|BALANCE|BETRAG|MONTANT|IMPORTE|\bNETT?\b|\bDUE\b", 1),
    (r"S[UO]B\W*T|SOUS\W*T|ZWISCHEN|GROSS", -3),
    (r"EXC|BEFORE|W/O|WITHOUT|\bHT\b|NETTO|TAXABLE|SUPPLIES", -4),
    (rf"{NOT_INCLUDING}\b{TAX}\b|{TAX}\b.*INCLUDED|INCLUDES|INCLUDED\ IN", -5),
    (rf"{NOT_INCLUDING}(DISC|SAVING|SAVED|POINT|\bTIP\b|SERVICE|DEPOSIT|PREVIOUS|RABATT)", -5),
    (r"QTY|QUANTITY|ITEM", -2),
    (ROUNDING.pattern, 1.5),
    (TENDERED.pattern, -1.5),
    (CHANGE.pattern, -6),
    (r"VISA|MASTER|CARD|CREDIT|DEBIT|AMEX|KARTE", 2),
)
MAX_AMOUNTS = 400


@dataclass(frozen=True)
class Amount:
    cents: int
    label: str
    where: Row
    index: int
    # Written as money, with decimals or a currency, and not as a bare number.
    is_money: bool
    negative: bool


def find_total(rows: Sequence[Row]) -> Field | None:
    amounts = [amount for index in range(len(rows)) for amount in _amounts(rows, index)]
    money = [amount for amount in amounts if amount.is_money][-MAX_AMOUNTS:]
    repeats = Counter(amount.cents for amount in money)
    per_row = Counter(amount.index for amount in money)
    paid, rounded, summed = _paid(money), _rounded(money), _summed(money)
    unrounded = {cents + step for cents in rounded & set(repeats) for step in range(-9, 10) if step}
    labelled = [a for a in money if weigh(a.label, LABELS) >= 4]
    largest = max((a.cents for a in labelled), default=0)
    summary = min(
        (
            i
            for i, row in enumerate(rows)
            if TAX_SUMMARY.search(row.plain) and money and i > money[0].index
        ),
        default=len(rows),
    )

    def score(amount: Amount) -> float:
        evidence = (
            (True, weigh(amount.label, LABELS)),
            (not amount.is_money, -4.5),
            (amount.cents == 0, -8),
            (amount.cents < 10, -3),
            (amount.negative, -2),
            (amount.cents in paid, 4),
            (amount.cents in rounded, 2.5),
            (amount.cents in unrounded - rounded, -4),
            (amount.cents in summed, 1),
            (amount.cents >= 0.95 * largest, 1.5),
            (amount.index > summary, -3),
            (per_row[amount.index] > 1, -1.5),
            (True, 0.4 * min(repeats[amount.cents] - 1, 3)),
            (True, 0.5 * amount.index / len(rows) - 1),
        )
        return sum(weight for holds, weight in evidence if holds)

    # Being the largest or the last figure on a page does not make one a total.
    proposed = [
        amount
        for amount in amounts
        if weigh(amount.label, LABELS) > 0
        or amount.cents in paid | rounded | summed
        or (amount.is_money and (labelled or repeats[amount.cents] > 1))
    ]
    return best(Candidate(_written(amount), amount.where, score(amount)) for amount in proposed)


def _written(amount: Amount) -> str:
    return f"{'-' * amount.negative}{amount.cents // 100}.{amount.cents % 100:02}"


def _amounts(rows: Sequence[Row], index: int) -> Iterator[Amount]:
    row = rows[index]
    text = re.sub(r"(?<=[\d.])O(?![A-Z])|(?<![A-Z])O(?=\.?\d)", "0", row.plain)
    text = THOUSANDS_SPACE.sub(lambda gap: _grouping(row, gap.start()), text)
    if re.search(TOTAL, text):
        text = re.sub(r"(?<=\d)[-·](?=\d\d$)", ".", text)
    label_start = 0
    for match in AMOUNT.finditer(text):
        before = text[: match.start()]
        beside = before[-5:] + " " + text[match.end() : match.end() + 4]
        decimals = match["cents"] or match["tenths"]
        where = row.part(*match.span())
        label = CURRENCY.sub(" ", before[label_start:])
        if not re.search(r"[A-Z]{2}", CURRENCY.sub(" ", before)):
            label = _heading(rows, index, where)
        yield Amount(
            cents=100 * int(re.sub(r"\D", "", match["whole"]) or 0)
            + int((decimals or "").ljust(2, "0")),
            label=label,
            where=where,
            index=index,
            is_money=bool(match["cents"] or CURRENCY.search(beside)),
            negative=bool(re.search(rf"(?<![-\w])-[{CURRENCY_SIGNS}]?$", before)),
        )
        if match["cents"] and not text.startswith(")", match.end()):
            label_start = match.end()


def _grouping(row: Row, position: int) -> str:
    return "'" if len(row.part(position - 1, position + 2).cells) == 1 else " "


def _heading(rows: Sequence[Row], index: int, where: Row) -> str:
    """The label of an amount that has none beside it: over it, or left behind by a tilt."""
    for text in (above(rows, index, where), rows[index - 1].plain if index else ""):
        if text and not re.search(r"\d[.,]\d\d", text):
            is_column = len(rows[index - 1].cells) > 2 and re.search(
                r"QTY|PRICE|DESC", rows[index - 1].plain
            )
            return "" if is_column else text
    return ""


def _paid(money: Sequence[Amount]) -> set[int]:
    """What was handed over, less the change."""
    return {
        tendered.cents - change.cents
        for position, change in enumerate(money)
        if CHANGE.search(change.label)
        for tendered in money[max(0, position - 3) : position]
        if TENDERED.search(tendered.label) or tendered is money[position - 1]
    }


def _rounded(money: Sequence[Amount]) -> set[int]:
    """An amount just before a rounding line, moved by those few cents."""
    return {
        moved
        for position, rounding in enumerate(money)
        if ROUNDING.search(rounding.label) and 0 < rounding.cents < 10
        for before in money[max(0, position - 3) : position]
        for moved in (before.cents - rounding.cents, before.cents + rounding.cents)
        if moved % 5 == 0
    }


def _summed(money: Sequence[Amount]) -> set[int]:
    """Amounts that add up the two to four before them, such as a subtotal and its taxes."""
    values = [amount.cents for amount in money if amount.cents]
    return {
        value
        for position, value in enumerate(values)
        if any(sum(values[position - n : position]) == value for n in (2, 3, 4) if n <= position)
    }
