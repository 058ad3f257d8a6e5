"""A manager's pattern: a regular expression that the whole of an answer must match.

RE2 runs it on the server and RE2JS, its port, in the browser. Neither backtracks, so a match takes
time in proportion to the text, whatever the pattern.
"""

import re
from collections.abc import Callable
from functools import lru_cache

import re2

from dropturk.base.errors import Refused

# RE2's own \w is ASCII only. Ours is the letters, marks and digits of every script, and "_".
WORD = r"\pL_\pM\pN"
# Brackets cannot hold a negated list, so there \W becomes every other category of character.
NOT_WORD = r"\pS\pZ\pC\p{Pd}\p{Ps}\p{Pe}\p{Pi}\p{Pf}‿⁀⁔︳︴﹍﹎﹏＿\p{Po}"

ESCAPE = re.compile(r"\\(?P<escaped>.)", re.DOTALL)
BRACKETS = r"(?P<brackets>\[\^?(?:\\.|[^\\\]])+\])"
COUNTS = r"\{(?=,?[0-9])(?P<least>[0-9]*)(?:(?P<comma>,)(?P<most>[0-9]*))?\}"
# RE2 would accept these, and a pattern for prices such as $\d+ would then match nothing at all.
STRAY = r"(?P<stray>[\[{]|\$(?=[^|])|(?<=[^|])\^)"
PART = re.compile(f"{ESCAPE.pattern}|{BRACKETS}|{COUNTS}|{STRAY}", re.DOTALL)


@lru_cache(maxsize=100)
def compile_pattern(pattern: str) -> Callable[[str], bool]:
    """A test of whether a text fits. Raises `Refused` with what is wrong with the pattern."""
    options = re2.Options()
    options.log_errors, options.never_capture = False, True
    try:
        compiled = re2.compile(in_re2_syntax(pattern), options)
    except re2.error as fault:
        cause = fault.args[0].decode().partition(":")[0]
        raise Refused(
            f"The pattern is not a regular expression that can be used: {cause}."
        ) from None
    return lambda text: compiled.fullmatch(text) is not None


def in_re2_syntax(pattern: str) -> str:
    """Respell the few things that RE2 would take in another sense than the manual gives them."""
    return PART.sub(respell, pattern)


def respell(part: re.Match[str]) -> str:
    if stray := part["stray"]:
        raise Refused(
            f"The pattern has “{stray}” where it cannot be used. Write \\{stray} for the character."
        )
    if part["escaped"]:
        return respell_escape(part["escaped"], word=f"[{WORD}]", not_word=f"[^{WORD}]")
    if part["brackets"] == "[^]":
        return r"\^"
    if part["brackets"]:
        return ESCAPE.sub(lambda found: respell_escape(found[1], WORD, NOT_WORD), part["brackets"])
    # RE2 takes {,3} and {02} for plain text.
    most = part["most"] and int(part["most"])
    return f"{{{int(part['least'] or 0)},{most}}}" if part["comma"] else f"{{{int(part['least'])}}}"


def respell_escape(character: str, word: str, not_word: str) -> str:
    if character in "wW":
        return word if character == "w" else not_word
    if character.isalnum() and character not in "dDsS":
        raise Refused(
            f"The pattern uses \\{character}. Only \\d, \\w, \\s and their capitals are understood."
        )
    # RE2 lets only ASCII characters be escaped.
    return f"\\{character}" if character.isascii() else character
