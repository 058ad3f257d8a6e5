import io

import pikepdf
import pytest
from pdfminer.high_level import extract_text
from PIL import Image

from ocr_bridge import imaging, pipeline
from ocr_bridge.errors import BadFile, OcrError
from ocr_bridge.jail import Jail
from tests.ocr_bridge.documents import (
    LINES,
    PLACE,
    difference,
    photographed,
    printed,
    saved,
    scanned,
    write,
)

PICTURE, PAGE = printed()


@pytest.fixture(scope="module")
def reader():
    reader = pipeline.Reader()
    yield reader
    reader.close()


@pytest.mark.privacy
def test_a_photo_is_cut_upright_and_without_its_location(reader, tmp_path):
    (cut,) = reader.cut(write(tmp_path, photographed(PICTURE, 6)))
    assert cut.page.text.splitlines() == list(LINES)
    assert difference(imaging.decode(cut.image), PICTURE) < 2
    assert [reading.text for reading in reader.recognize(cut.crops[:2])] == ["Corner", "Bakery"]
    assert len(cut.crops) == len(cut.page.words)
    assert not any(PLACE.encode() in data for data in (cut.image, *cut.crops))


def test_a_sideways_page_shares_its_upright_pixels_with_its_boxes(reader, tmp_path):
    (cut,) = reader.cut(write(tmp_path, saved(PICTURE.rotate(90, expand=True), "PNG")))
    assert (cut.page.rotation, cut.page.width) == (90, PICTURE.width)
    (again,) = pipeline.cut_crops(cut.image, [cut.page.words[0].quad])
    assert difference(imaging.decode(again), imaging.decode(cut.crops[0])) < 3


def test_reading_resumes_at_a_page(reader, tmp_path):
    path = write(tmp_path, scanned(*(printed([text])[0] for text in ("first", "second", "third"))))
    cuts = list(reader.cut(path, first_page=2, crops=False))
    assert [(c.page.number, c.page.text, c.page_count, c.crops) for c in cuts] == [
        (2, "second", 3, ()),
        (3, "third", 3, ()),
    ]


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (300, 300)])
def test_a_blank_page_has_no_words(reader, tmp_path, size):
    (cut,) = reader.cut(write(tmp_path, saved(Image.new("L", size, "white"), "PNG")))
    assert cut.page.words == ()


def test_a_locked_file_fails_alone(reader, tmp_path):
    locked = scanned(PICTURE, encryption=pikepdf.Encryption(user="x", owner="x"))
    with pytest.raises(BadFile, match="needs a password"):
        list(reader.cut(write(tmp_path, locked)))
    assert reader.recognize([]) == []


@pytest.mark.privacy
def test_only_files_of_one_owner_in_a_row_share_a_child(reader, tmp_path, monkeypatch):
    path, children = write(tmp_path, saved(PICTURE.reduce(8), "PNG")), []
    new_cell = Jail.cell
    monkeypatch.setattr(Jail, "cell", lambda jail: children.append(new_cell(jail)) or children[-1])

    def started_by(owner):
        before = len(children)
        list(reader.cut(path, owner=owner))
        return len(children) - before

    assert [started_by(owner) for owner in ("a", "a", "b", "a", None, None)] == [1, 0, 1, 1, 1, 1]
    next(reader.cut(path, owner="abandoned"))
    assert all(child.closed for child in children)


def test_a_damaged_page_is_named(reader, tmp_path):
    tiff = saved(PICTURE, "TIFF", save_all=True, append_images=[PICTURE])
    cuts = reader.cut(write(tmp_path, tiff[:-5000]))
    assert next(cuts).page.number == 1
    with pytest.raises(BadFile, match="Page 2: The image is damaged"):
        next(cuts)


@pytest.mark.parametrize("encryption", [None, pikepdf.Encryption(user="", owner="x")])
def test_a_pdf_is_written_in_the_jail(tmp_path, encryption):
    data = pipeline.searchable_pdf(write(tmp_path, scanned(PICTURE, encryption=encryption)), [PAGE])
    assert extract_text(io.BytesIO(data)).split() == PAGE.text.split()


@pytest.mark.privacy
def test_a_cleaned_image_is_upright_and_bare(tmp_path):
    data = pipeline.clean_image(write(tmp_path, photographed(PICTURE, 8)))
    assert PLACE.encode() not in data
    turned = imaging.decode(pipeline.turn_crop(data, 90))
    assert difference(turned, PICTURE.rotate(-90, expand=True)) < 2


def test_a_folder_that_holds_no_model_is_refused(tmp_path):
    with pytest.raises(OcrError):
        pipeline.Reader(model=tmp_path)
