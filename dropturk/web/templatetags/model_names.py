"""The codes that describe a model, as people know them."""

from django import template

from dropturk.accounts.models import Script
from dropturk.registry.models import engine_name

register = template.Library()
register.filter(engine_name)

SCRIPTS = dict(Script.choices)


@register.filter
def script_names(codes: list[str]) -> str:
    return ", ".join(str(SCRIPTS.get(code, code)) for code in codes)
