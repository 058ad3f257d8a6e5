"""The codes that describe a model, as people know them."""

from django import template

from dropturk.accounts.models import Script

register = template.Library()

ENGINES = {"native": "DropTurk", "tesseract": "Tesseract", "ppocr": "PP-OCR"}
SCRIPTS = dict(Script.choices)


@register.filter
def engine_name(code: str) -> str:
    return ENGINES.get(code, code)


@register.filter
def script_names(codes: list[str]) -> str:
    return ", ".join(str(SCRIPTS.get(code, code)) for code in codes)
