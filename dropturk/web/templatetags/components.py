"""The pieces pages are built from. Every template has them without a `load`."""

import json
from typing import Any

from django import template
from django.conf import settings
from django.core.paginator import Page
from django.core.serializers.json import DjangoJSONEncoder
from django.forms import BaseForm
from django.template.loader_tags import BLOCK_CONTEXT_KEY
from django.templatetags.static import static
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import mark_safe
from django.utils.text import capfirst

from dropturk.datasets.crops import data_url
from dropturk.web.navigation import current_item, items_for
from dropturk.web.templatetags.figures import breakable

register = template.Library()

TONES = {
    "good": "done finished serving public passed approved signed accepted ready",
    "info": "running active open internal shadow canary candidate",
    "warn": "paused review disputed expired held",
    "bad": "failed rejected revoked blocked withdrawn",
    "private": "confidential",
}
TONE_OF = {value: tone for tone, values in TONES.items() for value in values.split()}


@register.inclusion_tag("components/navigation.html", takes_context=True)
def navigation(context: template.RequestContext, under: str = "") -> dict[str, object]:
    """`under` names the item to mark, for a page whose address lies in another area."""
    request = context["request"]
    items = items_for(request.user)
    current = current_item(items, reverse(under) if under else request.path)
    return {"items": items, "current": current, "user": request.user}


@register.simple_tag(takes_context=True)
def repeat_block(context: template.Context, name: str) -> str:
    """Render a block a second time, so that a page states its title once."""
    return context.render_context[BLOCK_CONTEXT_KEY].get_block(name).render(context)


@register.simple_tag
def time_zone() -> str:
    return settings.TIME_ZONE


@register.simple_tag
def icon(name: str) -> str:
    markup = '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>'
    return format_html(markup, static("icons.svg"), name)


@register.simple_tag
def badge(value: str, label: str = "", tone: str = "") -> str:
    """A status or a privacy class, coloured by its value unless a tone is given."""
    return format_html(
        '<span class="badge {}">{}{}</span>',
        tone or TONE_OF.get(value, ""),
        icon("lock") if value == "confidential" else "",
        label or capfirst(str(value).replace("_", " ")),
    )


@register.simple_tag
def role_badges(roles: list[str]) -> str:
    return format_html_join(" ", "{}", ([badge(role)] for role in roles))


@register.simple_tag
def stat(label: str, value: object, note: str = "") -> str:
    shown = f"{value:,}" if isinstance(value, int) else "–" if value in (None, "") else value
    markup = '<div class="stat"><span>{}</span><strong>{}</strong><small>{}</small></div>'
    return format_html(markup, label, breakable(shown), note)


@register.simple_tag
def progress(done: float | None, total: float | None, label: str = "Progress") -> str:
    # Rounded down, so that 100% means finished.
    percent = int(100 * (done or 0) / total) if total else 0
    markup = '<span class="progress"><progress max="100" value="{0}" aria-label="{1}"></progress>'
    return format_html(markup + "{0}%</span>", percent, label)


@register.simple_tag
def busy(label: str) -> str:
    """A bar for work whose end is not known."""
    return format_html('<span class="progress"><progress aria-label="{}"></progress></span>', label)


@register.simple_block_tag
def empty_state(content: str, title: str, symbol: str = "folder") -> str:
    return format_html('<div class="empty">{}<h2>{}</h2>{}</div>', icon(symbol), title, content)


@register.simple_block_tag(takes_context=True)
def live(
    context: template.RequestContext,
    content: str,
    seconds: float,
    until: object = False,
    name: str = "live",
) -> str:
    """A region that reloads itself and the page's header, until its work is done."""
    polling = format_html(
        'hx-get="{}" hx-select="#{}" hx-select-oob="#lede,#actions" hx-trigger="every {}s" '
        'hx-swap="outerHTML"',
        context["request"].get_full_path(),
        name,
        seconds,
    )
    markup = '<div id="{}" class="stack" {}>{}</div>'
    return format_html(markup, name, "" if until else polling, content)


@register.simple_tag(takes_context=True)
def tab(context: template.RequestContext, label: str, url_name: str, *args: object) -> str:
    url = reverse(url_name, args=args)
    return format_html(
        '<a href="{}"{}>{}</a>',
        url,
        mark_safe(' aria-current="page"') if url == context["request"].path else "",
        label,
    )


@register.simple_block_tag
def table(content: str, label: str) -> str:
    """It may scroll inside its frame, which the keyboard must then be able to reach."""
    markup = '<div class="table" role="group" aria-label="{}" tabindex="0"><table>{}</table></div>'
    return format_html(markup, label, content)


@register.simple_tag
def crop(image: bytes | memoryview | str, alt: str = "Word crop", style: str = "") -> str:
    """A thumbnail from a URL, or from the image's own bytes."""
    source = image if isinstance(image, str) else data_url(image)
    return format_html('<img class="crop {}" src="{}" alt="{}">', style, source, alt)


@register.simple_tag
def chart(spec: dict[str, Any], label: str) -> str:
    """`spec` has a type (line, bar or scatter), series of [x, y] points, and x and y axes."""
    markup = '<data-chart role="img" aria-label="{}" data-spec="{}"></data-chart>'
    return format_html(markup, label, json.dumps(spec, cls=DjangoJSONEncoder))


@register.simple_tag
def copy_field(value: str, label: str, field_id: str = "copy") -> str:
    markup = (
        '<div class="copy"><input class="mono" id="{2}" aria-label="{1}" value="{0}" readonly>'
        '<button type="button" data-copy="{2}">Copy</button></div>'
    )
    return format_html(markup, value, label, field_id)


@register.inclusion_tag("components/pagination.html", takes_context=True)
def pagination(context: template.RequestContext, page: Page) -> dict[str, object]:
    return {"page": page}


@register.inclusion_tag("components/form.html")
def form(
    form: BaseForm, submit: str, action: str = "", cancel: str = "", style: str = "primary"
) -> dict[str, object]:
    return {"form": form, "submit": submit, "action": action, "cancel": cancel, "style": style}


@register.inclusion_tag("components/post_button.html")
def post_button(
    url: str, label: str, style: str = "", confirm: str = "", **values: object
) -> dict[str, object]:
    return {"url": url, "label": label, "style": style, "confirm": confirm, "values": values}
