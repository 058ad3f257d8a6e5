"""Making a page's boxes what a person says they are."""

import math
from collections.abc import Sequence

import msgspec
from django.db import transaction

from dropturk.base.errors import Refused
from dropturk.base.rows import update_rows
from dropturk.datasets import summaries
from dropturk.datasets.crops import add_boxes
from dropturk.datasets.models import Crop, Page
from ocr_bridge.page import Quad, Word

# Every new box is cut and stored, so together they may cover the page only this often.
MOST_COVER = 4


class EditedWord(msgspec.Struct, frozen=True, omit_defaults=True):
    quad: Quad
    text: str = ""
    flag: str = ""
    script: str = ""


def check_boxes(words: Sequence[EditedWord], width: int, height: int) -> None:
    """A detector's box may overhang the edge a little, so a person's may too."""
    slack = max(width, height) / 4
    for number, word in enumerate(words, 1):
        if not all(
            -slack <= x <= width + slack and -slack <= y <= height + slack for x, y in word.quad
        ):
            raise Refused(f"Word {number}: its box is not on the page.")
        if area(word.quad) <= 0:
            raise Refused(f"Word {number}: its box is empty.")
    cut = sum(cut_size(word.quad) for word in words)
    if cut > MOST_COVER * width * height:
        raise Refused("These boxes cover the page several times over. Give each word its own.")


def cut_size(quad: Quad) -> float:
    a, b, c, d = quad
    width, height = max(math.dist(a, b), math.dist(d, c)), max(math.dist(a, d), math.dist(b, c))
    return max(width, height / 2) * height  # A crop's margin grows with its height.


def area(quad: Quad) -> float:
    """Positive when the corners run clockwise, as they must."""
    corners = zip(quad, (*quad[1:], quad[0]), strict=True)
    return sum(x1 * y2 - x2 * y1 for (x1, y1), (x2, y2) in corners) / 2


@transaction.atomic
def redraw(page: Page, words: Sequence[EditedWord]) -> tuple[list[Crop], list[int]]:
    """Make these, in reading order, all the page's boxes. Returns their crops, and those retired.

    A box that was left alone keeps its crop. One that was changed or deleted is retired, because
    its answers and reading were about other pixels. One that is put back gets its old crop again.
    """
    # Of two crops with the same corners, the current one comes last and wins.
    known = list(page.crops.select_related("label").order_by("-is_retired", "pk"))
    unused = {outline(crop.quad): crop for crop in known if crop.quad}
    kept = [unused.pop(outline(word.quad), None) for word in words]
    drawn = [Word("", word.quad) for word, crop in zip(words, kept, strict=True) if not crop]
    added = iter(add_boxes(page, drawn) if drawn else ())
    crops = [crop or next(added) for crop in kept]

    retired = {crop.pk for crop in known if not crop.is_retired} - {crop.pk for crop in crops}
    Crop.objects.filter(pk__in=retired).update(is_retired=True)
    for position, (crop, line) in enumerate(zip(crops, lines_of(words), strict=True)):
        crop.position, crop.line, crop.is_retired = position, line, False
    update_rows(crops, ["position", "line", "is_retired"])
    summaries.forget([page.document_id])
    return crops, sorted(retired)


def outline(quad: Sequence[Sequence[float]]) -> tuple[float, ...]:
    return tuple(round(value, 1) for point in quad for value in point)


def lines_of(words: Sequence[EditedWord]) -> list[int]:
    """A new line starts where a word's middle leaves the band of the word before it."""
    lines = [0] * len(words)
    for at in range(1, len(words)):
        top_left, _, _, bottom_left = words[at - 1].quad
        down = (bottom_left[0] - top_left[0], bottom_left[1] - top_left[1])
        middle = [sum(values) / 4 for values in zip(*words[at].quad, strict=True)]
        depth = (middle[0] - top_left[0]) * down[0] + (middle[1] - top_left[1]) * down[1]
        lines[at] = lines[at - 1] + (not 0 <= depth <= math.hypot(*down) ** 2)
    return lines
