"""Characters that an annotator's keyboard may lack, offered as keys of the workbench."""

import unicodedata
from collections import Counter

from dropturk.accounts.models import User
from dropturk.base.errors import Refused
from dropturk.base.text import UNREAD_CHARACTER, UNSTORABLE
from dropturk.datasets.models import Crop, Dataset, Document

# Alt with each digit, and then the same with Shift.
PALETTE_KEYS = [f"{held}+{digit}" for held in ("Alt", "Alt+Shift") for digit in "1234567890"]
TEXTS_LOOKED_AT = 20_000


def characters_in(text: str) -> list[str]:
    """As a reader counts them: a letter comes with its combining marks. Spaces only separate."""
    found: list[str] = []
    for word in unicodedata.normalize("NFC", text).split():
        for at, character in enumerate(word):
            if at and unicodedata.category(character).startswith("M"):
                found[-1] += character
            else:
                found.append(character)
    return found


def clean_palette(typed: str, allowed: str) -> str:
    """Each character once, with spaces between them."""
    palette = list(dict.fromkeys(characters_in(typed)))
    if UNREAD_CHARACTER in typed or UNSTORABLE.search("".join(palette)):
        raise Refused("The palette holds a character that cannot be part of a transcription.")
    if len(palette) > len(PALETTE_KEYS):
        raise Refused(f"A palette may have at most {len(PALETTE_KEYS)} characters.")
    if strays := [each for each in palette if allowed and not set(each) <= set(allowed)]:
        raise Refused(f"“{strays[0]}” is in the palette, but not among the allowed characters.")
    return " ".join(palette)


def propose_palette(viewer: User, dataset: Dataset | None) -> str:
    """The commonest characters beyond ASCII in the data set's labels, or else in its readings."""
    documents = (dataset.documents if dataset else Document.objects).visible_to(viewer)
    crops = Crop.objects.current().filter(document__in=documents)
    labels = crops.filter(label__isnull=False).values_list("label__text", flat=True)
    for texts in (labels, crops.values_list("reading", flat=True)):
        counts = Counter(
            character
            for text in texts[:TEXTS_LOOKED_AT]
            if not text.isascii()
            for character in characters_in(text)
            if not character.isascii() and UNREAD_CHARACTER not in character
        )
        if counts:
            return " ".join(character for character, _ in counts.most_common(len(PALETTE_KEYS)))
    return ""
