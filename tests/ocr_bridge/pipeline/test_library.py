"""The library as a program uses it."""

import io
import re
import shutil
from pathlib import Path

import numpy as np
import pypdfium2
import pytest
from PIL import ExifTags, Image

from ocr_bridge import engines, pipeline
from ocr_bridge.errors import BadFile, OcrError
from ocr_bridge.model_folder import BUNDLED
from tests.ocr_bridge.printing import printed

GUIDE = (Path(__file__).parents[3] / "docs" / "ocr-bridge.md").read_text()
ENGINE_EXAMPLE, *READING_EXAMPLES = re.findall(r"```python\n(.*?)```", GUIDE, re.S)
TEXT = "Total 12.50"
GREY = printed([TEXT], margin=8)


@pytest.fixture(scope="module")
def reader():
    with pipeline.Reader() as reader:
        yield reader


def saved(picture, kind, **options):
    picture.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def test_every_kind_of_source(reader, tmp_path):
    picture, path = Image.fromarray(GREY), tmp_path / "word.png"
    picture.save(path)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    photo = Image.open(io.BytesIO(saved(picture.rotate(90, expand=True), "JPEG", exif=exif)))
    colour, clear = np.dstack([GREY] * 3), np.dstack([0 * GREY] * 3 + [~GREY])
    sources = [path, str(path), path.read_bytes(), picture, picture.convert("CMYK"), photo]
    sources += [GREY, GREY[..., None], colour, colour / 255, clear, GREY.astype(np.uint16) * 257]
    assert [reading.text for reading in reader.recognize(sources)] == [TEXT] * len(sources)
    for source in sources:
        [page] = reader.read(source)
        assert (page.text, page.rotation) == (TEXT, 0)


def test_every_page_is_read(reader):
    pages = [Image.fromarray(printed([text])) for text in ("First page", "Second page")]
    document = saved(pages[0], "PDF", save_all=True, append_images=pages[1:])
    assert [page.text for page in reader.read(document)] == ["First page", "Second page"]


def test_a_picture_in_memory_becomes_a_searchable_pdf(reader):
    pdf = pipeline.searchable_pdf(GREY, reader.read(GREY))
    assert pypdfium2.PdfDocument(pdf)[0].get_textpage().get_text_bounded().strip() == TEXT


@pytest.mark.parametrize(
    ("source", "error", "message"),
    [
        ("missing.png", BadFile, "No such file"),
        (b"", BadFile, "empty"),
        (np.zeros((0, 5)), BadFile, "no pixels"),
        (np.zeros((3, 40, 90)), BadFile, r"not \(3, 40, 90\)"),
        (12, TypeError, "not int"),
    ],
)
def test_a_wrong_source_is_named(reader, source, error, message):
    with pytest.raises(error, match=message):
        reader.read(source)


def test_a_missing_model_folder_is_named():
    with pytest.raises(OcrError, match="komi does not exist"):
        pipeline.Reader(model="komi")


@pytest.mark.parametrize("example", READING_EXAMPLES, ids=["file", "picture"])
def test_the_examples_in_the_guide(example, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(GREY).save("word.png")
    Image.fromarray(printed([TEXT])).save("scan.pdf")
    shutil.copytree(BUNDLED, "komi")
    exec(example, {})
    assert TEXT in capsys.readouterr().out


def test_the_engine_in_the_guide_is_added_by_its_entry_point(tmp_path, monkeypatch):
    group, entry = re.search(r'entry-points\."(.+)"\]\n(.+)', GUIDE).groups()
    (tmp_path / "acme_ocr.py").write_text(ENGINE_EXAMPLE)
    (installed := tmp_path / "acme_ocr-1.0.dist-info").mkdir()
    (installed / "METADATA").write_text("Name: acme-ocr\nVersion: 1.0\n")
    (installed / "entry_points.txt").write_text(f"[{group}]\n" + entry.replace('"', ""))
    monkeypatch.syspath_prepend(tmp_path)
    assert list(engines.ENGINES) == [*engines.BUILT_IN, "acme"]
    with pipeline.Reader("acme") as reader:
        assert reader.read(GREY)[0].text == reader.recognize([GREY])[0].text == "Hello"
