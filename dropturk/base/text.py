import re
import unicodedata

from dropturk.base.errors import Refused

MAX_TRANSCRIPTION = 1000
# What a model writes for a character outside its alphabet. It is never what the page says.
UNREAD_CHARACTER = "\ufffd"
# Control characters and lone surrogates: databases and XML cannot hold them, and nobody means one.
UNSTORABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def transcription(typed: str) -> str:
    """The one spelling that is stored and compared: NFC, with single spaces between words."""
    text = unicodedata.normalize("NFC", " ".join(typed.split()))
    if len(text) > MAX_TRANSCRIPTION:
        raise Refused(f"A transcription may have at most {MAX_TRANSCRIPTION:,} characters.")
    if UNSTORABLE.search(text):
        raise Refused("A transcription may not contain control characters.")
    return text


def persons_transcription(typed: str) -> str:
    """The same for what a person types, which becomes ground truth."""
    if UNREAD_CHARACTER in (text := transcription(typed)):
        raise Refused(
            f"“{UNREAD_CHARACTER}” stands for a character that could not be read. "
            "Type the real one, or choose a flag."
        )
    return text


def filed_transcription(given: str) -> str:
    """The same for ground truth that comes in a file."""
    if UNREAD_CHARACTER in (text := transcription(given)):
        raise Refused(
            f"The text “{text}” has “{UNREAD_CHARACTER}” in place of a character. Either a model "
            "could not read it, or the file was once opened in the wrong encoding. "
            "Put the real character back."
        )
    return text


def file_name(given: str) -> str:
    """A file's own name, fit to store as data. The end is kept, since it holds the suffix."""
    return unicodedata.normalize("NFC", UNSTORABLE.sub("\ufffd", given))[-255:]
