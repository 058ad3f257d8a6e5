"""What a template accepts as the answer for one word. `rules.js` asks the same in the browser."""

from typing import Any

from dropturk.accounts.models import Script
from dropturk.base.errors import Refused
from dropturk.base.text import MAX_TRANSCRIPTION, persons_transcription
from dropturk.datasets.models import Flag
from dropturk.jobs.kinds.patterns import compile_pattern, in_re2_syntax
from dropturk.jobs.models import Template

TURNS = (90, 180, 270)


def clean_word(template: Template, typed: str, flag: str) -> str:
    """The text to store for a word that is either typed or flagged."""
    text = persons_transcription(typed)
    if flag:
        require_offered(template, flag)
        if text:
            raise Refused("Type the word or choose a flag, but not both.")
        return ""
    if not text:
        raise Refused("Type the word or choose a flag.")
    allowed = template.allowed_characters
    if allowed and (strays := [letter for letter in text if letter not in allowed + " "]):
        raise Refused(f"“{strays[0]}” is not allowed in this job.")
    if template.pattern and not compile_pattern(template.pattern)(text):
        raise Refused(f"This does not fit the pattern {template.pattern}")
    return text


def require_offered(template: Template, flag: str) -> None:
    if flag not in template.flags:
        raise Refused("This job does not offer that flag.")


def clean_detail(flag: str, detail: dict[str, Any] | None) -> dict[str, Any] | None:
    """Keep only what the answer calls for: a script, or the clockwise turn that sets it upright."""
    detail = detail or {}
    if flag == Flag.NON_ENGLISH:
        script = detail.get("script") or Script.OTHER.value
        if script not in Script.values:
            raise Refused("That is not one of the scripts on offer.")
        return {"script": script}
    if flag in ("", Flag.MISORIENTED) and detail.get("turn") in TURNS:
        return {"turn": int(detail["turn"])}
    if flag == Flag.MISORIENTED:
        raise Refused("Say which way up the word is.")
    return None


def for_browser(template: Template) -> dict[str, Any]:
    return {
        "longest": MAX_TRANSCRIPTION,
        "allowed": template.allowed_characters,
        "pattern": template.pattern,
        "re2Pattern": in_re2_syntax(template.pattern),
    }
