"""The people in an uploaded table, however an address book or a colleague wrote them down."""

import re
from collections.abc import Iterator

from ocr_bridge.formats.source import Source
from ocr_bridge.formats.table import Row
from ocr_bridge.pipeline.labels import read_table

EMAIL_COLUMN = {"email": ["email address", "mail", "work email", "primary email", "email 1 value"]}
NAME_COLUMN = {"name": ["full name", "display name"]}
# A table needs no header if a cell of its first row is an address or ends with one.
ADDRESS_CELL = r"[^\s,;|]+@[^\s,;|]+|.*<\S+@\S+>[\s;]*"
ADDRESS = re.compile(
    r"<\s*([^<>\s]+)\s*>"
    r"|(?<![^\s,;<>\"])(?:mailto:)?([^\s,;<>\"@]+@[^\s,;<>\"]++)(?![^\s,;<]*\s*<)"
)
# A file of nothing but recipients, as a mail program copies them. Its commas make no columns.
RECIPIENTS = re.compile(
    rb"(?:[\s,;]*+(?:[^<>@\t\r\n]{0,200}+<[^<>\s]++>|[^\s,;|<>\"@]++@[^\s,;|<>\"]++))++[\s,;]*"
)
# Google Contacts puts this between the addresses of one person.
OTHER_ADDRESSES = " ::: "


def people_in(data: bytes, file_name: str) -> Iterator[tuple[Row, str, str]]:
    """Each person's row, address as typed, and name. Raises `BadFile` for a broken table."""
    for row in _rows(data, file_name):
        cell = row["email"].partition(OTHER_ADDRESSES)[0]
        people = _people_in_cell(cell) or [(cell, "")]
        # In a list with no header, what looks like the name may be the next person.
        if beside := _people_in_cell(row["name"]):
            people += beside
        elif len(people) == 1 and row["name"]:
            people = [(people[0][0], row["name"])]
        for email, name in people:
            yield row, email, name


def _rows(data: bytes, file_name: str) -> list[Row]:
    if RECIPIENTS.fullmatch(data):
        lines = Source(file_name, data).lines()
        return [Row(number, {"email": line}) for number, line in lines if line.strip(" ,;")]
    return read_table(data, file_name, EMAIL_COLUMN, NAME_COLUMN, ADDRESS_CELL)


def _people_in_cell(cell: str) -> list[tuple[str, str]]:
    """Mail programs copy people as `Lee, Ann <ann@example.com>; Bob <bob@example.com>`.

    The comma in that name is not quoted as RFC 5322 asks, so `email.utils` cannot read it. If
    anything but separators follows the last address, the cell is not understood and gives nobody.
    """
    people, end = [], 0
    for found in ADDRESS.finditer(cell):
        name = cell[end : found.start()].strip(" \t\r\n,;\"'")
        people.append((found[1] or found[2], name))
        end = found.end()
    return [] if cell[end:].strip(" \t\r\n,;") else people
