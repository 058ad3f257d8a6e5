"""What a spreadsheet does to text when it opens a CSV file and saves it again."""

import re

# It saves these in place of a formula that failed.
FORMULA_ERRORS = {"#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#N/A", "#ERROR!"}
# A code of twelve digits or more becomes 4.00638E+12.
ROUNDED_CODE = re.compile(r"\d([.,]\d{1,5})?E\+1[1-9]|\d[.,]\d{1,5}E\+[2-9]\d")
SCIENTIFIC = re.compile(r"\d([.,]\d+)?E[-+]\d\d+")
DIGITS = re.compile(r"[\d.,]+([eE][-+]?\d+)?")
NUMBER = re.compile(r"(?=.*\d)([$€£]?)0*+(\d*)(?:([.,]\d*[1-9])|[.,])?0*(%?)")
DATE_OR_TIME = re.compile(r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}|\d{1,2}(:\d\d){1,2}")
# 1/2 becomes 2-Jan, 3/24 Mar-24 and, in German, 1.5 becomes 01. Mai.
TWO_NUMBERS = re.compile(r"\d{1,4}[-/.]\d{1,4}\.?")
WITH_MONTH = re.compile(r"\d\d?(-|\. )[^\W\d]{3}|[^\W\d]{3}[- ]\d\d")


def is_lost(saved: str) -> bool:
    """Whether a cell shows by itself that it no longer holds what was typed."""
    return saved in FORMULA_ERRORS or bool(ROUNDED_CODE.fullmatch(saved))


def is_reformatted(original: str, saved: str) -> bool:
    """Whether the difference is one that a spreadsheet makes unasked, as from 0012 to 12."""
    if original == saved or not (original and saved):
        return False
    if saved in FORMULA_ERRORS:
        return True
    if saved in ("TRUE", "FALSE"):
        return original.upper() == saved
    if SCIENTIFIC.fullmatch(saved):
        return bool(DIGITS.fullmatch(original))
    if WITH_MONTH.fullmatch(saved):
        return bool(TWO_NUMBERS.fullmatch(original))
    if DATE_OR_TIME.fullmatch(original) and DATE_OR_TIME.fullmatch(saved):
        return _date_parts(original) == _date_parts(saved)
    before, after = NUMBER.fullmatch(original), NUMBER.fullmatch(saved)
    return bool(before and after and before.groups() == after.groups())


def _date_parts(text: str) -> list[int]:
    """In any order and without the century, since each locale has its own way."""
    return sorted(int(part) % 100 for part in re.findall(r"\d+", text))
