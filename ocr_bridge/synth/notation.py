"""What documents hold besides words: file names, formulas, currencies and Roman numerals."""

import string
from collections.abc import Callable

from ocr_bridge.synth.text import Writer

_SUPERSCRIPTS = str.maketrans(string.digits, "⁰¹²³⁴⁵⁶⁷⁸⁹")
_ROMAN_ONES = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
# Signs outside the alphabet. The model learns to call them unknown, not to take them for letters.
_UNTAUGHT_SIGNS = "₩₪₦₱฿∞√∑⅓⅔⅛★♦♥¶‡↑↓"

# These are patterns for `Writer.fill`.
_CODE = (
    "~/{stem}", "{stem}/{stem}", "C:\\{stem}\\{stem}", "\\\\{stem}\\{name}", "{name}\\{stem}",
    "{stem}[9]", "[9, 9]", "[N]", "{ {stem} }", "9]}", "{stem}()", "{stem}({stem});", "|",
    "{stem}|{stem}", "&&", "!=", "==", "->", "<{stem}>", "</{stem}>", "--{stem}", "~N", "N^9",
    "`{stem}`", "@{stem}", "#{stem}", "{stem}.jpg", "9999.jpg", "{stem}.{stem}", "}", "{",
    "{stem}\\{stem}", "{stem}\\{stem}\\N", "{stem}={stem}", "?{stem}=N",
)  # fmt: skip
_MATHEMATICS = (
    "≤ N", "≥ N", "≤N", "≥N", "≠ N", "≈ N", "≈N", "≠", "< N", "> N", "= N", "± N", "N‰", "N.9 ‰",
    "N%", "−N", "−N.99", "CO₂", "H₂O", "CH₃", "SO₄", "→", "→", "←", "←", "N → N", "—", "✓", "✓",
    "✔", "†", "†9999", "{name}†", "●", "▪", "+", "+", "N + N", "=", "N=N", "-", "÷",
)  # fmt: skip


def notation(writer: Writer) -> str:
    kinds: dict[Callable[[Writer], str], float] = {
        _identifier: 5,
        _roman_numeral: 4,
        _superscript: 4.5,
        _price: 4.5,
        _mathematics: 5,
        _code: 4,
        _lone_letter: 1.2,
        _untaught_sign: 1.3,
    }
    [kind] = writer.rng.choices(list(kinds), list(kinds.values()))
    return kind(writer)


def _identifier(writer: Writer) -> str:
    """Parts joined by underscores, which a form's rules have taught the model to overlook."""
    rng = writer.rng
    patterns = rng.choices(
        ("{stem}", "{name}", "99", "9999"), (8, 1, 1, 1), k=rng.choice((2, 2, 3))
    )
    text = "_".join(writer.fill(pattern)[: rng.randint(2, 6)] for pattern in patterns)
    return text.upper() if rng.random() < 0.3 else text


def _roman_numeral(writer: Writer) -> str:
    """Those with a run of I come most often, since it is easily miscounted or taken for "ill"."""
    rng = writer.rng
    [ones] = rng.choices(_ROMAN_ONES, (0.5, 1, 3, 7, 1, 0.5, 1, 3, 6, 1))
    numeral = rng.choice(("", "", "", "", "X", "X", "XX", "XXX", "XL", "L", "MCM")) + ones or "X"
    if rng.random() < 0.15:
        return rng.choice(("Will", "Bill", "Hill", "ill", "Illegal", "Villa", "111", "11"))
    numeral = numeral.lower() if rng.random() < 0.35 else numeral
    return rng.choice(("@", "@", "@", "@.", "@,", "(@)", "(@)", "@)")).replace("@", numeral)


def _superscript(writer: Writer) -> str:
    """A unit of area or volume, a power of ten, or the mark of a footnote."""
    rng = writer.rng
    if rng.random() < 0.4:
        unit = rng.choice(("m", "m", "m", "cm", "km", "mm", "ft", "kg/m", "€/m", "x", "R"))
        return unit + rng.choice("²²³") + rng.choice(("", "", "", ",", ".", ")"))
    base = rng.choice(("10", writer.stem()[-4:] + rng.choice(("", "", ".", ","))))
    return base + writer.fill(rng.choice(("9", "9", "99"))).translate(_SUPERSCRIPTS)


def _price(writer: Writer) -> str:
    sign = writer.rng.choice("₹₹₹₽₽₽₺₺₺₴₴₸₸₫₫€£$¥")
    shape = writer.rng.choice(("@N", "@N.99", "@ N", "N @", "N,99 @", "N@", "(@)"))
    return writer.fill(shape).replace("@", sign)


def _mathematics(writer: Writer) -> str:
    return writer.fill(writer.rng.choice(_MATHEMATICS))


def _code(writer: Writer) -> str:
    return writer.fill(writer.rng.choice(_CODE))


def _lone_letter(writer: Writer) -> str:
    """A variable or an option, whose case shows only in its size."""
    rng = writer.rng
    return rng.choice(("", "", "-")) + rng.choice("cosuvwxxzpky" * 2 + "COSUVWXXZPKY")


def _untaught_sign(writer: Writer) -> str:
    return writer.rng.choice(_UNTAUGHT_SIGNS) + writer.fill(writer.rng.choice(("", "N")))
