"""The Markdown in which managers write instructions."""

from markdown_it import MarkdownIt
from markdown_it.token import Token

# This preset escapes HTML and refuses links that run scripts. An image would call another site,
# and a table's alignment needs inline styles, which the content security policy bars.
RENDERER = MarkdownIt("js-default", {"breaks": True}).disable(["image", "table"])


def as_html(markdown: str) -> str:
    return RENDERER.render(markdown)


def as_text(markdown: str) -> str:
    """Its words without the markup. A link's address is kept, before the link's text."""
    return "\n".join(map(_text_of, RENDERER.parse(markdown)))


def _text_of(token: Token) -> str:
    if token.children:
        return "".join(map(_text_of, token.children))
    if token.type == "link_open":
        return f"{token.attrs['href']} "
    return "\n" if token.type in ("softbreak", "hardbreak") else token.content
