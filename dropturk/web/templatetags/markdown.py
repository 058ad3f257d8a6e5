from django import template
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

register = template.Library()

# This preset escapes HTML and refuses links that run scripts. An image would call another site,
# and a table's alignment needs inline styles, which the content security policy bars.
RENDERER = MarkdownIt("js-default", {"breaks": True}).disable(["image", "table"])


@register.filter
def markdown(text: str) -> SafeString:
    return mark_safe(RENDERER.render(text))
