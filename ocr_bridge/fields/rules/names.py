"""The words that business names are made of, and mending a name that was misread."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from rapidfuzz import process
from rapidfuzz.distance import Hamming

from ocr_bridge.fields.rows import Row
from ocr_bridge.page import Word

SURE = 0.9
MIN_MENDED = 5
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
SDN_BHD = "SDN BHD"
WORN_S_B = re.compile(r"[S5]/[B8]?|/B")
WELL_KNOWN = re.compile(rf"{LEGAL_FORM.pattern}|{TRADE}|^\W*\w?\W*$", re.VERBOSE)


def known_words(rows: Iterable[Row]) -> list[str]:
    """Those that are common in names, or were read clearly somewhere in the document."""
    sure = {word.text.upper() for row in rows for word in row.words if word.confidence >= SURE}
    return sorted(word for word in sure | TRADE_WORDS if len(word) >= MIN_MENDED and word.isalpha())


def mended(row: Row, known: Sequence[str]) -> Row:
    """A doubtful word gives way to a known one that is a letter off."""
    words = _with_legal_form_mended(list(row.words))
    for index, word in enumerate(words):
        bare = word.text.strip(".,()")
        if word.confidence < SURE and not LEGAL_FORM.fullmatch(bare.upper()):
            near = process.extractOne(bare.upper(), known, scorer=Hamming.distance, score_cutoff=1)
            if near and near[1] and len(near[0]) == len(bare):
                text = word.text.replace(bare, _cased(near[0], bare))
                words[index] = replace(word, text=text, confidence=max(word.confidence, 0.7))
    return Row(tuple(words), row.page)


def _with_legal_form_mended(words: list[Word]) -> list[Word]:
    """Words that are nearly SDN BHD or S/B are taken for it. The more doubt, the more may differ.

    Other legal forms are too near real words for this: Pet Ltd is not Pvt Ltd.
    """
    for index in range(1, len(words)):
        pair = words[index : index + 2]
        read = " ".join(word.text.upper().rstrip(".,") for word in pair)
        most = 2 if min(word.confidence for word in pair) < SURE else 1
        if len(read) == len(SDN_BHD) and 0 < Hamming.distance(read, SDN_BHD) <= most:
            words[index : index + 2] = [
                replace(word, text=_cased(text, word.text) + word.text[len(text) :])
                for word, text in zip(pair, SDN_BHD.split(), strict=True)
            ]
        elif WORN_S_B.fullmatch(words[index].text):
            words[index] = replace(words[index], text="S/B")
    return words


def _cased(capitals: str, like: str) -> str:
    return capitals.capitalize() if like.rstrip(".,")[-1:].islower() else capitals
