"""Finding the words of a page that look like personal or financial details.

The text is a model's reading, so shapes decide and no checksum is tested: a card number with one
misread digit is still a card number.
"""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from django.db import models


class Detail(models.TextChoices):
    CARD = "card", "Card number"
    ACCOUNT = "account", "Bank account"
    NATIONAL_ID = "national_id", "National id"
    EMAIL = "email", "E-mail address"
    PHONE = "phone", "Phone number"
    NUMBER = "number", "Long number"
    NAME = "name", "Person's name"
    ADDRESS = "address", "Street address"
    UNREAD = "unread", "Not read by the model"


PUNCTUATION = str.maketrans(dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-"))
DIGITS_MISREAD = str.maketrans("OoIl|SB", "0011158")
IBAN = r"\b[A-Z]{2}\d\d\s?[A-Z\d]{4}(?:\s?(?=[A-Z]{0,3}\d)[A-Z\d]{4}){1,6}(?:\s?\d[A-Z\d]{0,2})?\b"

# Names and streets have no shape of their own, so they are known by the words around them.
CAPITALISED = r"[^\W\d_a-z][\w'’-]{0,30}"
NAME = rf"(?:(?:van|von|der?|da|bin|binti) |{CAPITALISED}\b(?! ?:)\.? ?){{1,5}}"
TITLES = "mr|mrs|ms|miss|messrs|dr|prof|herr|frau|mme|sra?|dear"
NAME_CUES = (
    "(?<!brand )(?<!product )(?<!project )(?<!company )(?<!firm )name|surname|attn|attention|cc|to"
    "|from|by|signed|contact|customer|patient|guest|cashier|server|salesperson"
)
STREET_LAST = "street|st|road|rd|avenue|ave|boulevard|blvd|lane|drive|way|place|square|court|close"
STREET_FIRST = "rue|avenue|boulevard|calle|avenida|rua|viale|piazza|jalan|jln|lorong|ул"
STREET_ENDING = "stra(?:ss|ß)e|str|weg|gasse|platz|allee|straat|laan|gatan|vej"
HOUSE = r"\d{1,5}[A-Za-z]?\b"
POSTCODE = r"\b(?:\d{5}(?:- ?\d{4})?|[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2})\b"
# If a postcode follows soon, all up to it and the town after it belong to the address.
TOWN = rf"(?:(?s:.{{0,60}}?){POSTCODE}(?:,? {CAPITALISED}){{0,2}})?"
STREETS = [
    rf"{HOUSE},?(?: (?:{CAPITALISED}|\d+(?:st|nd|rd|th))\.?){{1,4}} (?i:{STREET_LAST})\b",
    rf"(?:{HOUSE}[ ,]{{0,3}})?(?i:{STREET_FIRST})\b\.?(?: \S+){{1,3}}",
    rf"[\w-]{{2,30}} ?(?i:{STREET_ENDING})\.? {HOUSE}",
    r"(?i:p\.? ?o\.? box) \d+",
]


def _after(cues: str) -> str:
    """The number that follows a word such as "Tel", on its line or the next."""
    filler = r"(?:[\s.:#/-]{0,4}(?:no|nr|num|number|ending|in))*[\s.:#-]{0,4}"
    return rf"(?i:\b(?:{cues}){filler})(?P<it>[A-Z+(]{{0,3}}\d(?:[ ()./-]{{0,3}}\d)+\w*)"


# What each is, the fewest digits that it has, and its shape. The first to claim a word names it.
SHAPES = [
    (detail, digits, re.compile(shape))
    for detail, digits, shape in [
        (
            Detail.EMAIL,
            0,
            r"(?<!\S)(?:\S+ ?[._] ){0,3}\S*\w\s?@\s?[\w-]+(?: ?[.,] ?[a-zA-Z][\w-]+)+",
        ),
        (Detail.EMAIL, 0, r"\w@\w*[^\W\d]{2}"),
        (Detail.ACCOUNT, 10, IBAN),
        (Detail.ACCOUNT, 6, _after("account|acct?|a/c|iban|sort code|routing|bsb")),
        (Detail.PHONE, 6, _after("tel|telephone|phone|ph|fax|mobile|cell|h/?p|whatsapp")),
        (Detail.NATIONAL_ID, 6, _after("ssn|social security|passport|nric|i/?c|national id")),
        (Detail.CARD, 14, r"(?<![\d.,])(?:\d{4}(?:\s?-\s?|\s)){3}\d{2,7}(?![.,]?\d)"),
        (Detail.CARD, 14, r"(?<![\d.,])\d{4}[\s-]\d{6}[\s-]\d{4,5}\b"),
        (Detail.CARD, 4, r"(?:\d{4}[ -]?\d{0,2})?(?:[*xX•#][ -]?){4,16}\d{4}\b"),
        (Detail.NATIONAL_ID, 9, r"\b(?:\d{3} ?[ -] ?\d\d ?[ -] ?\d{4}|\d{6}-\d\d-\d{4})\b"),
        (Detail.NATIONAL_ID, 6, r"\b[A-Z]{2}(?: ?\d\d){3} ?[A-D]\b"),  # British
        (Detail.NATIONAL_ID, 7, r"\b(?:[FGMSTXYZ]-?\d{7}|\d{8})-?[A-Z]\b"),  # Spanish, Singaporean
        (Detail.NATIONAL_ID, 4, r"\b[A-Z]{5}\d{4}[A-Z]\b"),  # Indian
        (Detail.NATIONAL_ID, 7, r"\b[A-Z]{6} ?\d\d[A-Z]\d\d ?[A-Z]\d{3}[A-Z]\b"),  # Italian
        (Detail.PHONE, 7, r"(?<![\w/-])\d{3,4}-\d{4}(?![\w/-])"),
        *((Detail.ADDRESS, 0, rf"\b{street}{TOWN}") for street in STREETS),
        (Detail.NAME, 0, rf"\b(?i:{TITLES})(?:\. ?| )(?P<it>{NAME})"),
        (Detail.NAME, 0, rf"\b(?i:{NAME_CUES}) ?: ?(?P<it>{NAME})"),
        # With initials: "A. B. Name" and "Name B. Name".
        (Detail.NAME, 0, r"\b(?:[A-Z]\. ?|[A-Z][a-z]{1,20} )(?:[A-Z]\. ?){1,2}[A-Z][\w'’-]{2,}"),
    ]
]
# Side by side, these would pass for one long number.
DATE_TIME_OR_AMOUNT = re.compile(
    r"(?<![\d./-])(?:"
    r"[0-3]?\d([./-])[0-3]?\d\1(?:19|20)?\d\d|(?:19|20)\d\d([./-])[01]?\d\2[0-3]?\d"
    r"|\d\d?(?::\d\d){1,2}|\d{1,6}[.,]\d\d"
    r")(?![./-]?\d)"
)
LONG_NUMBER = re.compile(r"[+(]?\d(?:[ ().\-/]{0,3}\d){8,}")


def details_in(lines: Sequence[Sequence[str]]) -> dict[int, Detail]:
    """What each such word is part of, by its number among all the words in reading order."""
    lines = [[unicodedata.normalize("NFKC", word) for word in line] for line in lines if line]
    starts = list(accumulate((len(word) + 1 for line in lines for word in line), initial=0))
    text = "\n".join(map(" ".join, lines)).translate(PUNCTUATION)
    found: dict[int, Detail] = {}
    for version in dict.fromkeys([text, re.sub(r"\S+", _mend_digits, text)]):
        for detail, start, end in _spans(version):
            for word in range(bisect_right(starts, start) - 1, bisect_right(starts, end - 1)):
                found.setdefault(word, detail)
    return found


def _mend_digits(word: re.Match[str]) -> str:
    is_number = 2 * _digits(word[0]) >= sum(map(str.isalnum, word[0]))
    return word[0].translate(DIGITS_MISREAD) if is_number else word[0]


def _spans(text: str) -> Iterator[tuple[Detail, int, int]]:
    for detail, digits, shape in SHAPES:
        part = shape.groupindex.get("it", 0)
        for match in shape.finditer(text):
            if _digits(match[part]) >= digits:
                yield detail, *match.span(part)
    rest = DATE_TIME_OR_AMOUNT.sub(lambda match: "_" * len(match[0]), text)
    for match in LONG_NUMBER.finditer(rest):
        yield _kind_of(match[0]), *match.span()


def _kind_of(number: str) -> Detail:
    if 15 <= _digits(number) <= 19 and number[0] in "23456":
        return Detail.CARD
    is_dialled = number[0] in "+(" or re.fullmatch(r"0\d+\D.*|(1\D)?\d{3}\D+\d{3}\D+\d{4}", number)
    return Detail.PHONE if is_dialled else Detail.NUMBER


def _digits(text: str) -> int:
    return sum(map(str.isdigit, text))
