"""A value as it is written, turned into one that a program can use."""

import re
from decimal import Decimal

from ocr_bridge.fields.rules.dates import read_date
from ocr_bridge.fields.schema import FieldType

FIGURE = re.compile(
    r"""(?P<whole>[1-9]\d{0,2}(?P<mark>[,.'’\ ])\d{3}(?:(?P=mark)\d{3})*(?!\d)
        |[1-9]\d?(?:,\d\d)+,\d{3}(?!\d)
        |\d+
        |(?<![\w.])(?=[.,]\d))
    (?:[.,]\ ?(?P<decimals>\d+))?""",
    re.VERBOSE,
)
MAX_DIGITS = 20


def parse(kind: FieldType, text: str, *, day_first: bool = True) -> str | None:
    """An ISO date, an amount such as "1234.50", a number, or the text. None if it is not one."""
    if kind == "text":
        return text
    if kind == "date":
        days = read_date(text)
        return days[0 if day_first else -1].isoformat() if days else None
    figure = _figure(text, point_may_group=kind == "amount")
    if figure is None:
        return None
    return f"{figure:.2f}" if kind == "amount" and figure == round(figure, 2) else f"{figure:f}"


def _figure(text: str, point_may_group: bool) -> Decimal | None:
    """Money has no three decimals, so "1.250" is a thousand and more. A weight may have them."""
    text = " ".join(text.split())
    matches = [match for match in FIGURE.finditer(text) if match[0]]
    # In "3.49 T1" and "20% 4.00" only one figure has decimals, and that is the one meant.
    matches = [match for match in matches if match["decimals"]] or matches
    if len(matches) != 1 or len(matches[0][0]) > MAX_DIGITS:
        return None
    match = matches[0]
    whole, decimals = match["whole"], match["decimals"] or ""
    if whole.count(".") == 1 and not decimals and not point_may_group:
        whole, decimals = whole.split(".")
    before, after = text[: match.start()], text[match.end() :]
    is_negative = (
        re.search(r"(?<![\w-])[-−–] ?[^\s\d-]{0,3} ?$", before)
        or (decimals and re.match(r"[-−]$| ?CR\b", after))
        or (point_may_group and before.startswith("(") and after.endswith(")"))
    )
    figure = Decimal("".join(filter(str.isdecimal, f"0{whole}")) + f".{decimals}")
    return -figure if is_negative else figure
