"""Answers and labels, with their differences marked."""

from collections.abc import Iterator
from typing import Protocol

from django import template
from django.utils.html import format_html, format_html_join
from rapidfuzz.distance import Levenshtein

from dropturk.datasets.models import Flag

register = template.Library()

MARKUP = {
    "same": "{}",
    "different": "<mark>{}</mark>",
    "missing": '<mark class="gap" role="img" aria-label="something is missing">{}</mark>',
}


class Said(Protocol):
    text: str
    flag: str


def pieces(text: str, other: str) -> Iterator[tuple[str, str]]:
    """`text` cut into stretches, each with a key of `MARKUP` that says how `other` compares."""
    at = at_other = 0
    for block in Levenshtein.opcodes(text, other).as_matching_blocks():
        if block.a > at:
            yield "different", text[at : block.a]
        elif block.b > at_other:
            yield "missing", ""
        if block.size:
            yield "same", text[block.a : block.a + block.size]
        at, at_other = block.a + block.size, block.b + block.size


@register.simple_tag
def reading(said: Said, against: Said | None = None) -> str:
    """A flag, or a text with marks where it differs from the text of `against`."""
    if said.flag or not said.text:
        name = Flag(said.flag).label if said.flag else "Nothing wrong"
        return format_html('<span class="badge">{}</span>', name)
    stretches = pieces(said.text, against.text if against and against.text else said.text)
    parts = ([format_html(MARKUP[kind], stretch)] for kind, stretch in stretches)
    return format_html('<bdi class="reading">{}</bdi>', format_html_join("", "{}", parts))
