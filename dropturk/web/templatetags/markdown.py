from django import template
from django.utils.safestring import SafeString, mark_safe

from dropturk.base.markdown import as_html

register = template.Library()


@register.filter
def markdown(text: str) -> SafeString:
    return mark_safe(as_html(text))
