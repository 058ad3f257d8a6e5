"""What the writer tells its caller while it works."""

import msgspec


class PageWritten(msgspec.Struct, frozen=True, tag=True):
    number: int
    # The positions of the words that were left out because the page shows them as real text.
    visible: tuple[int, ...] = ()
    # Whether that goes for most of its words, as on a page that was never on paper.
    had_text: bool = False


class Note(msgspec.Struct, frozen=True, tag=True):
    """A sentence on something that the original has and the copy lacks."""

    text: str


PdfEvent = PageWritten | Note
