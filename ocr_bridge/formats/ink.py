"""InkML, as it is kept beside the picture that was drawn from it."""

from lxml import etree

from ocr_bridge.formats import markup
from ocr_bridge.formats.source import Source


def without_annotations(source: Source) -> bytes:
    """Every trace and channel, time and pressure included.

    Annotations go, as an image's metadata does: they name the writer and often give the text.
    """
    root = markup.parse(source)
    etree.strip_elements(root, "{*}annotation", "{*}annotationXML", with_tail=False)
    return markup.serialise(root)
