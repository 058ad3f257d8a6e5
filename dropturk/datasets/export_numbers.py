"""The N of an export's `word_N` and `img_N`, by which its labels find their way back.

N is the row's id followed by eight check digits made from what it was cut from. An id alone is not
enough: people's own files are called `word_1.png` too, and another installation has the same ids.
It is all digits because the ICDAR evaluator accepts no other name.
"""

import hashlib
import re
from collections.abc import Sequence
from functools import lru_cache

CHECK = 10**8
# Exports whose card has no version named their images by the id alone.
CARD_VERSION = 2
NUMBERED = re.compile(r"(?:^|[-_])(word|img)_(\d{1,26})$")


def crop_number(
    pk: int, sha256: str, name: str, page: int, quad: Sequence[Sequence[float]] | None
) -> int:
    # Sorted, because rotating a crop changes which corner comes first.
    corners = sorted((round(x), round(y)) for x, y in quad or ())
    return _number(pk, f"{sha256} {name} {page} {corners}")


@lru_cache(maxsize=16)  # An export asks again for each word on the page.
def page_number(pk: int, sha256: str, page: int) -> int:
    return _number(pk, f"{sha256} {page}")


def number_in(stem: str, prefix: str) -> int:
    """The number that ends a name such as `word_N`, after whatever a tool put before it, or 0."""
    found = NUMBERED.search(stem)
    return int(found[2]) if found and found[1] == prefix else 0


def id_in(number: int) -> int:
    return number // CHECK


def _number(pk: int, origin: str) -> int:
    return pk * CHECK + int.from_bytes(hashlib.sha256(f"{pk} {origin}".encode()).digest()) % CHECK
