import io

import numpy as np
import pytest
from lxml import etree
from PIL import Image

from dropturk.base.errors import Refused
from dropturk.datasets.models import Crop, CropImage, Dataset, Document, Label, Origin, Unit
from dropturk.datasets.ready_cut import LOOKS_LIKE_PAGES, cut_as_pages
from dropturk.exports import actions
from ocr_bridge import formats, imaging
from tests.exports.helpers import opened
from tests.factories import picture
from tests.samples import scan, zip_of

CHANNELS = "".join(f'<channel name="{name}"/>' for name in "XYT")
PAGE_SIZED = picture("Payment received", (500, 700))


def inkml(lines=1, more=()):
    traces = "".join(
        f"<trace>{x} {y} 0, {x + 8} {y + 30} 5, {x + 16} {y} 9</trace>"
        for y in range(0, 70 * lines, 70)
        for x in range(0, 120, 24)
    )
    traces += "".join(f"<trace>{trace}</trace>" for trace in more)
    return (
        f'<ink xmlns="http://www.w3.org/2003/InkML"><traceFormat>{CHANNELS}</traceFormat>'
        f'<annotation type="writer">W017</annotation>{traces}</ink>'
    ).encode()


def label_all():
    Label.objects.bulk_create(
        Label(crop=crop, text="vvvvv", origin=Origin.IMPORTED) for crop in Crop.objects.all()
    )


def test_a_data_set_of_lines_cuts_a_crop_for_each_line(add):
    Dataset.objects.update(unit=Unit.LINES)
    crops = add("a.png", scan("Invoice number\nTotal 12.50")).crops.order_by("position")
    assert [(crop.reading, crop.is_line) for crop in crops] == [
        ("Invoice number", True),
        ("Total 12.50", True),
    ]
    left, _, right, _ = crops[0].box
    assert Image.open(io.BytesIO(crops[0].image.data)).width > right - left > 150


@pytest.mark.parametrize("kind", [Document.Kind.PAGES, Document.Kind.CROPS])
def test_a_word_of_ink_is_drawn_and_leaves_with_its_strokes(add, engineer, dataset, kind, tmp_path):
    add("ink.zip", zip_of({"w/a.inkml": inkml()}), kind)
    crop = Crop.objects.get()
    assert (crop.name, crop.page) == ("w/a.inkml", None)
    assert imaging.decode(bytes(crop.image.data)).min() == 0
    label_all()
    opened(actions.freeze(engineer, [dataset], "gt-txt")).extractall(tmp_path)
    (labelled,) = formats.load(tmp_path).crops
    strokes = (tmp_path / "strokes" / labelled.image.with_suffix(".inkml").name).read_bytes()
    assert labelled.image.suffix == ".png"
    assert etree.fromstring(strokes).findtext("{*}trace") == "0 0 0, 8 30 5, 16 0 9"
    assert b"W017" not in strokes


@pytest.mark.parametrize("layout", ["jsonl", "icdar"])
def test_a_page_of_ink_leaves_with_its_strokes(add, engineer, dataset, layout):
    assert add("notes.inkml", inkml(lines=5)).page_count == 1
    label_all()
    names = opened(actions.freeze(engineer, [dataset], layout)).namelist()
    assert len([name for name in names if name.startswith("strokes/img_")]) == 1


@pytest.mark.parametrize(
    "more",
    [
        ["130 -90 0, 130 30 1", "145 0 0, 145 130 1"],
        ["20 -150 0, 26 -125 1"],
        ["900 -200 0, 901 -200 1"],
    ],
    ids=["long letters", "a high accent", "a stray dot"],
)
def test_a_tall_word_of_ink_is_still_a_crop(add, more):
    crop = add("word.inkml", inkml(more=more)).crops.get()
    assert crop.page is None
    assert Image.open(io.BytesIO(crop.image.data)).height > 170


def test_two_low_lines_of_ink_are_a_page(add):
    assert add("note.inkml", inkml(lines=2)).pages.get().height < 120


def test_a_png_crop_is_exported_with_its_exact_pixels(add, engineer, dataset):
    add("a.png", png := picture("Total"), Document.Kind.CROPS)
    label_all()
    archive = opened(actions.freeze(engineer, [dataset], "jsonl"))
    (name,) = [name for name in archive.namelist() if name.endswith(".png")]
    assert np.array_equal(imaging.decode(archive.read(name)), imaging.decode(png))


def test_a_crop_that_the_first_release_stored_as_jpeg_is_not_added_again(add):
    add("a.zip", zip_of({"a.png": picture("Total")}), Document.Kind.CROPS)
    CropImage.objects.update(data=imaging.encode(imaging.decode(picture("Total"))))
    add("b.zip", zip_of({"a.png": picture("Total"), "b.png": picture("Due")}), Document.Kind.CROPS)
    assert sorted(Crop.objects.values_list("name", flat=True)) == ["a.png", "b.png"]


def test_pages_sent_as_crops_are_noticed_and_can_be_cut_again(add, manager, background):
    document = add("scans.zip", zip_of({"a.png": PAGE_SIZED}), Document.Kind.CROPS)
    assert document.message == LOOKS_LIKE_PAGES
    with background():
        cut_as_pages(manager, document)
    assert list(Crop.objects.values_list("reading", flat=True)) == ["Payment", "received"]
    with pytest.raises(Refused, match="Only an upload of ready-cut crops"):
        cut_as_pages(manager, document)


def test_crops_with_labels_are_not_thrown_away_to_cut_pages(add, manager):
    document = add("a.png", PAGE_SIZED, Document.Kind.CROPS)
    label_all()
    with pytest.raises(Refused, match="have labels"):
        cut_as_pages(manager, document)
    assert Document.objects.get().kind == Document.Kind.CROPS


def test_a_file_that_failed_as_the_wrong_kind_can_be_sent_again_as_the_right_one(add):
    pages = zip_of({"a.zip": b"not a zip"})
    assert add("a.zip", pages, Document.Kind.CROPS).status == "failed"
    assert add("a.zip", pages).kind == Document.Kind.ARCHIVE
