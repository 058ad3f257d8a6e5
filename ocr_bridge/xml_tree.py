"""Other programs' XML, parsed without opening anything that it refers to."""

from typing import TypeAlias

from lxml import etree

Element: TypeAlias = etree._Element


class _EmptyFiles(etree.Resolver):
    def resolve(self, url: str, public_id: str, context: object) -> object:
        return self.resolve_string("", context)


def parse(data: bytes) -> Element:
    """Raises `etree.XMLSyntaxError`."""
    # Ids go unchecked, since CROHME and OneNote write ones that XML forbids, such as xml:id="8".
    parser = etree.XMLParser(
        resolve_entities=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
    )
    # Without that check libxml2 loads the file that a DOCTYPE names.
    parser.resolvers.add(_EmptyFiles())
    return etree.fromstring(data.lstrip(), parser)


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]
