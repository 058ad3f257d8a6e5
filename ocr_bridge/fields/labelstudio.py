"""Field labels in Label Studio's JSON: a region for each value, labelled with its field."""

from collections.abc import Iterator, Sequence
from typing import Any
from xml.sax.saxutils import quoteattr

from ocr_bridge.fields.schema import Schema, Value
from ocr_bridge.formats.labelstudio import labelled_regions
from ocr_bridge.page import box_of


def read(text: str, where: str) -> Iterator[tuple[str, float | None, list[Value]]]:
    """Each annotated image's name, its longer side, and its values, which may have no text."""
    for image, size, regions in labelled_regions(text, where):
        values = [Value(label, said, quad and box_of(quad)) for label, said, quad in regions]
        yield str(image), max(size) or None, values


def config(schema: Schema) -> str:
    """The labelling interface of a project that can import `task`s."""
    labels = "".join(f"    <Label value={quoteattr(name)}/>\n" for name in schema.names)
    return (
        '<View>\n  <Image name="image" value="$ocr"/>\n'
        f'  <Labels name="label" toName="image">\n{labels}  </Labels>\n'
        '  <Rectangle name="bbox" toName="image"/>\n'
        '  <TextArea name="transcription" toName="image" editable="true" perRegion="true"/>\n'
        "</View>\n"
    )


def task(path: str, size: tuple[int, int], values: Sequence[Value]) -> dict[str, Any]:
    """A value with no box gets a region of no size, so that it survives the way there and back."""
    across, down = 100 / size[0], 100 / size[1]
    results = []
    for number, value in enumerate(values, 1):
        left, top, right, bottom = value.box or (0, 0, 0, 0)
        place = {"x": left * across, "y": top * down, "rotation": 0}
        place |= {"width": (right - left) * across, "height": (bottom - top) * down}
        common = {"id": f"v{number}", "to_name": "image", "image_rotation": 0}
        common |= {"original_width": size[0], "original_height": size[1]}
        results += [
            common | {"type": kind, "from_name": tool, "value": place | more}
            for kind, tool, more in (
                ("rectangle", "bbox", {}),
                ("labels", "label", {"labels": [value.field]}),
                ("textarea", "transcription", {"text": [value.text]}),
            )
        ]
    return {"data": {"ocr": f"/data/local-files/?d={path}"}, "annotations": [{"result": results}]}
