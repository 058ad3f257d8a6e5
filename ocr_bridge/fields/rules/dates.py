"""The date of issue."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from ocr_bridge.fields.rows import Row, plain
from ocr_bridge.fields.rules.evidence import Candidate, Field, above, best, cues, weigh

# English, German, French, Spanish, Italian, Portuguese, Dutch and Malay, without accents.
MONTHS = (
    "JAN JANUARY JANUAR JANUARI JANV JANVIER ENE ENERO GEN GENNAIO JANEIRO",
    "FEB FEBRUARY FEBRUAR FEBRUARI FEV FEVR FEVRIER FEBRERO FEBBRAIO FEVEREIRO",
    "MAR MARCH MARZ MRZ MARS MARZO MARCO MAART MRT MAC",
    "APR APRIL AVR AVRIL ABR ABRIL APRILE",
    "MAY MAI MAYO MAG MAGGIO MAIO MEI",
    "JUN JUNE JUNI JUIN JUNIO GIU GIUGNO JUNHO",
    "JUL JULY JULI JUIL JUILLET JULIO LUG LUGLIO JULHO JULAI",
    "AUG AUGUST AUGUSTUS AOUT AGO AGOSTO OGOS",
    "SEP SEPT SEPTEMBER SEPTEMBRE SEPTIEMBRE SETTEMBRE SETEMBRO",
    "OCT OCTOBER OKT OKTOBER OCTOBRE OCTUBRE OTT OTTOBRE OUTUBRO",
    "NOV NOVEMBER NOVEMBRE NOVIEMBRE NOVEMBRO",
    "DEC DECEMBER DEZ DEZEMBER DECEMBRE DIC DICIEMBRE DICEMBRE DEZEMBRO DIS DISEMBER",
)
MONTH_NUMBERS = {name: number for number, names in enumerate(MONTHS, 1) for name in names.split()}
NAME = rf"(?P<name>{'|'.join(sorted(MONTH_NUMBERS, key=len, reverse=True))})(?![A-Z])"
# A time may follow a year with no space between.
YEAR = r"(?P<year>(?:19|20)\d\d|\d\d(?![:\d]))(?=\d\d?:|\D|$)"
MARK = r"\ ?(?P<mark>[-/.])\ ?"
DAY = r"(?P<day>\d\d?)(?:ST|ND|RD|TH|ER)?"
FORMS = cues(
    (
        rf"(?<![\d/])(?P<year>(?:19|20)\d\d){MARK}(?P<month>\d\d?)\ ?[-/.]\ ?"
        r"(?P<day>\d\d?)(?=\d\d:|\D|$)",
        4,
    ),
    (rf"(?<!\d)(?P<first>\d\d?){MARK}(?P<second>\d\d?)\ ?(?P=mark)\ ?{YEAR}", 4),
    (rf"(?<!\d){DAY}[-/.,\ ]*(?:(?:OF|DE)\ )?{NAME}[-/.,'\ ]*(?:DE\ )?{YEAR}", 4.5),
    (rf"(?<![A-Z]){NAME}[-/.\ ]*{DAY}[-/.,'\ ]+{YEAR}", 4),
    # One mark misread or lost, and no marks at all.
    (r"(?<!\d)(?P<first>\d\d)[-/.,17\ ](?P<second>\d\d)[-/.,17\ ](?P<year>20\d\d)(?!\d)", 1.5),
    (r"(?<![\w/-])(?P<year>20\d\d)(?P<month>\d\d)(?P<day>\d\d)(?![\w-])", 0.5),
    (r"(?<![\w/-])(?P<first>\d\d)(?P<second>\d\d)(?P<year>20\d\d)(?![\w/-])", 0.3),
)
LABELS = cues(
    (r"DATE|DATUM|FECHA|\bDATA\b|TARIKH|ISSUED", 2),
    (r"(INVOICE|ISSUE|BILL|RECEIPT|RECHNUNGS|FACTUUR)\ ?DAT|DATE\ (OF\ ISSUE|DE\ FACTUR)", 1),
    (
        r"""\bDUE|EXPIR|\bEXP\b|VALID|UNTIL|\bTILL\b(?!\W*\d{1,3}\b)|BEFORE|\bBY\b|PERIOD|\bFROM\b
        |DELIVER|SHIP|ORDER\ DATE|ARRIV|FALLIG|LIEFER|LEISTUNG|ECHEANCE
        |VENCIM|SCADENZA|VERVAL|BIRTH|REDEEM|PROMO""",
        -4.5,
    ),
)
TIME = re.compile(r"\d:[0-5]\d")
CODE_BEFORE, CODE_AFTER = re.compile(r"\w[-/]$|\d\.$"), re.compile(r"[-/.]\d+(?![\d:])")
# A letter stands for a digit beside other digits, before an ordinal ending, or before a month.
LETTERS_FOR_DIGITS = re.compile(
    rf"(?<![A-Z])[OIL](?=[-/.]?\d|(?:ST|ER)\b|[OIL]?[-/.º°\ ]+(?:DE\ )?{NAME})"
    r"|(?<=\d)[OIL](?=ST\b|TH\b|[^A-Z]|$)"
)
YEARS = range(1970, 2060)


@dataclass(frozen=True)
class Mention:
    """`days` has the day-first reading and then the month-first one, where each exists."""

    days: tuple[date | None, date | None]
    numeric: bool
    where: Row
    score: float

    @property
    def year(self) -> int:
        return next(day.year for day in self.days if day)


def find_date(rows: Sequence[Row], day_first: bool) -> Field | None:
    mentions = [mention for index in range(len(rows)) for mention in _mentions(rows, index)]
    certain = {mention.days[0] for mention in mentions if not mention.numeric}
    # A date such as 25/03/2026 shows which way round this document writes those near it in time.
    examples = {
        (m.year, m.days[1] is None)
        for m in mentions
        if m.numeric and None in m.days and m.score >= -1
    }
    candidates = []
    for mention in mentions:
        orders = {order for year, order in examples if abs(year - mention.year) <= 1}
        preferred = orders.pop() if (settled := len(orders) == 1) else day_first
        days = [day for day in mention.days[:: 1 if preferred else -1] if day]
        days = [day for day in days if day in certain] or days
        ambiguous = len(set(days)) > 1 and not settled
        candidates.append(Candidate(days[0].isoformat(), mention.where, mention.score, ambiguous))
    counts = Counter(candidate.value for candidate in candidates)
    return best(replace(c, score=c.score + 0.5 * min(counts[c.value] - 1, 2)) for c in candidates)


def _mentions(rows: Sequence[Row], index: int) -> Iterator[Mention]:
    row = rows[index]
    text = _with_digits_mended(row.plain)
    for form, weight in FORMS:
        for match in form.finditer(text):
            if not any(days := _days(match)):
                continue
            where = row.part(*match.span())
            before = text[: match.start()]
            label = re.split(r"\d", before)[-1][-25:]
            score = weight + weigh(label if label.strip() else above(rows, index, where), LABELS)
            score += bool(TIME.search(text)) + 0.5 * (len(match["year"]) == 4) - index / len(rows)
            if CODE_BEFORE.search(before) or CODE_AFTER.match(text, match.end()):
                score -= 3
            yield Mention(days, "first" in match.groupdict(), where, score)


def _days(match: re.Match[str]) -> tuple[date | None, date | None]:
    parts = match.groupdict()
    year = int(parts["year"])
    if year < 100:
        year += 1900 if year >= YEARS.start % 100 else 2000
    if "first" in parts:
        first, second = int(parts["first"]), int(parts["second"])
        return _day(year, second, first), _day(year, first, second)
    month = MONTH_NUMBERS[parts["name"]] if "name" in parts else int(parts["month"])
    return _day(year, month, int(parts["day"])), None


def _day(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day) if year in YEARS else None
    except ValueError:
        return None


def read_date(text: str) -> list[date]:
    """The date in a text: one reading, or the day-first and then the month-first one."""
    text = _with_digits_mended(plain(text))
    readings = (_days(match) for form, _ in FORMS for match in form.finditer(text))
    return [day for day in next(filter(any, readings), ()) if day]


def date_spans(text: str) -> list[tuple[int, int]]:
    """Where a text has something that reads as a date."""
    if sum(map(str.isdigit, text)) < 3:
        return []
    text = _with_digits_mended(plain(text))
    matches = (match for form, _ in FORMS[:4] for match in form.finditer(text))
    return [match.span() for match in matches if any(_days(match))]


def _with_digits_mended(text: str) -> str:
    """Undo the usual confusions of O with 0 and of I or l with 1."""
    text = LETTERS_FOR_DIGITS.sub(lambda letter: "0" if letter[0] == "O" else "1", text)
    return text.replace("0CT", "OCT").replace("N0V", "NOV")
