"""Numbers as people read them. A missing one is a dash."""

from datetime import datetime, timedelta
from decimal import Decimal

from django import template
from django.conf import settings
from django.utils import timezone
from django.utils.html import format_html

from dropturk.jobs.kinds import KINDS
from dropturk.jobs.models import Job
from dropturk.jobs.reports.progress import estimated_accuracy

register = template.Library()

MISSING = "–"


@register.filter
def percent(share: float | None, digits: int = 1) -> str:
    return MISSING if share is None or share == "" else f"{share:.{digits}%}"


@register.filter
def money(amount: Decimal | float | None, most_digits: int = 2) -> str:
    if amount is None or amount == "":
        return MISSING
    whole, _, fraction = f"{amount:,.{most_digits}f}".partition(".")
    return f"{whole}.{fraction.rstrip('0'):0<2}\N{NO-BREAK SPACE}{settings.CURRENCY}"


@register.filter
def breakable(figure: object) -> str:
    """Lets a unit move to the next line. In a narrow tile it would otherwise be cut in two."""
    return str(figure).replace("\N{NO-BREAK SPACE}", " ")


@register.filter
def duration(span: timedelta | float | None) -> str:
    if span is None or span == "":
        return MISSING
    seconds = span.total_seconds() if isinstance(span, timedelta) else span
    if seconds < 90:
        return f"{seconds:.{1 if seconds < 10 else 0}f} s"
    minutes = round(seconds / 60)
    if minutes < 60:
        return f"{minutes} min"
    if minutes < 48 * 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes / (24 * 60):,.0f} days"


@register.filter
def when(moment: datetime | None) -> str:
    if not moment:
        return MISSING
    local = timezone.localtime(moment)
    markup = '<time class="nowrap" datetime="{}" title="{}">{}</time>'
    shown = f"{local.day} {local:%b %Y, %H:%M}"
    return format_html(markup, local.isoformat(timespec="seconds"), f"{local:%H:%M:%S %Z}", shown)


@register.filter
def listed(value: object) -> str:
    """Any JSON value, with a list as its items."""
    if isinstance(value, list):
        return ", ".join(map(str, value)) or MISSING
    return MISSING if value is None else str(value)


@register.filter
def unit(job: Job) -> str:
    """What one of its tasks is called: a word, a line or a page."""
    return KINDS[job.template.kind].unit_in(job.dataset)


register.filter(estimated_accuracy)
