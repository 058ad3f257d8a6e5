import csv
import hashlib
import io
import json
import math
import random
import re
import tempfile
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from lxml import etree

from ocr_bridge import formats, imaging
from ocr_bridge.errors import BadFile
from ocr_bridge.formats import readers
from ocr_bridge.formats.answers import Answer
from ocr_bridge.formats.bundle import Bundle
from ocr_bridge.formats.names import files_under
from ocr_bridge.formats.records import ExportCrop, ExportPage
from ocr_bridge.formats.text import clean
from ocr_bridge.formats.writers import FORMATS
from ocr_bridge.page import Page, Word, quad_of

IMAGE = imaging.encode(np.full((500, 1000), 255, np.uint8))
BOX = quad_of(100, 50, 300, 90)
AWKWARD = [
    *["NA", "null", "None", "0012", "1.50", "1e5", "=1+1", "'=1", "-", "*", "2024-01-02"],
    *['"tar"', '"', '"a\\"', "1,250.00", "a;=b", "<a>&amp;", "[]", "two  words", "שלום", "😀"],
]
CROP_FORMATS = ["jsonl", "csv", "ocr-bridge", "paddle-rec", "doctr-rec", "gt-txt"]
PAGE_FORMATS = ["ocr-bridge", "paddle-det", "icdar", "page", "alto", "label-studio"]

printable = st.characters(exclude_categories=["Cc", "Cs", "Cn", "Zl", "Zp"])
transcriptions = (st.text(printable) | st.text("\"'\\,;=<& a")).map(clean).filter(bool)
quick = settings(derandomize=True, deadline=None, max_examples=20)


def zipped(name, kind, items):
    with Bundle(data := io.BytesIO()) as bundle:
        getattr(FORMATS[name], kind)(items, bundle)
    return zipfile.ZipFile(data)


def round_trip(name, kind, items):
    with tempfile.TemporaryDirectory() as folder:
        zipped(name, kind, items).extractall(folder)
        return formats.load(Path(folder))


def crops_of(texts):
    return [ExportCrop(n, text, quad=BOX, image=IMAGE) for n, text in enumerate(texts)]


def page_of(*words):
    return [ExportPage(1, Page(1000, 500, words), IMAGE)]


@pytest.mark.parametrize("name", CROP_FORMATS)
@quick
@example(texts=[*AWKWARD, "###"])
@given(texts=st.lists(transcriptions, min_size=1, max_size=5))
def test_crop_labels_come_back_exactly(name, texts):
    back = round_trip(name, "crops", crops_of(texts)).crops
    assert {c.image.name: c.text for c in back} == {c.name: c.text for c in crops_of(texts)}


@pytest.mark.parametrize("name", PAGE_FORMATS)
@quick
@example(texts=AWKWARD)
@given(texts=st.lists(transcriptions, min_size=1, max_size=5))
def test_page_labels_come_back_exactly(name, texts):
    (page,) = round_trip(name, "pages", page_of(*(Word(text, BOX) for text in texts))).pages
    assert [(w.text, w.box) for w in page.words] == [(text, (100, 50, 300, 90)) for text in texts]


@pytest.mark.parametrize("name", PAGE_FORMATS)
@pytest.mark.parametrize("degrees", [30, 90, 180, 270])
def test_a_turned_box_keeps_its_place_and_its_first_corner(name, degrees):
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    quad = tuple(
        (400 + x * cos - y * sin, 250 + x * sin + y * cos) for x, y in quad_of(0, 0, 200, 40)
    )
    (page,) = round_trip(name, "pages", page_of(Word("a", quad))).pages
    assert np.allclose(page.words[0].quad, quad, atol=0.51)


@pytest.mark.parametrize("name", PAGE_FORMATS)
def test_a_word_with_no_label_comes_back_as_a_region_to_ignore(name):
    slanted = (400, 50), (600, 60), (590, 120), (400, 90)
    (page,) = round_trip(name, "pages", page_of(Word("a", BOX), Word("", slanted))).pages
    assert [word.text for word in page.words] == ["a"]
    assert np.allclose(page.ignored, [slanted])


def test_a_page_xml_line_is_split_around_a_word_that_has_no_text():
    words = Word("a", BOX), Word("b", BOX), Word("c", BOX, line=1), Word("\x01", BOX, line=1)
    root = etree.fromstring(zipped("page", "pages", page_of(*words)).read("train/img_1.xml"))
    lines = root.iter("{*}TextLine")
    assert [line.findtext("{*}TextEquiv/{*}Unicode") for line in lines] == ["a b", "c", None]


def test_icdar_tells_the_text_of_its_marker_from_the_marker():
    (page,) = round_trip("icdar", "pages", page_of(Word("###", BOX))).pages
    assert [word.text for word in page.words] == ["###"]


@pytest.mark.parametrize("name", FORMATS)
def test_the_same_labels_give_the_same_bytes_and_every_file_has_its_checksum(name):
    items = {
        "crops": crops_of(AWKWARD),
        "pages": page_of(Word("a", BOX)),
        "answers": [Answer(1, "w", "a")],
    }
    kind = next(kind for kind in items if getattr(FORMATS[name], kind))
    first, second = (zipped(name, kind, items[kind]) for _ in range(2))
    assert first.fp.getvalue() == second.fp.getvalue()
    *files, listing = first.namelist()
    sums = [f"{hashlib.sha256(first.read(file)).hexdigest()}  {file}" for file in files]
    assert first.read(listing).decode().splitlines() == sums


@pytest.mark.parametrize("name", sorted({*CROP_FORMATS, *PAGE_FORMATS}))
def test_a_damaged_label_file_is_read_or_refused_but_never_crashes(name, tmp_path):
    kind, items = (
        ("pages", page_of(Word("a", BOX), Word("", BOX)))
        if name in PAGE_FORMATS
        else ("crops", crops_of("ab"))
    )
    zipped(name, kind, items).extractall(tmp_path)
    file = next(filter(readers.holds_labels, files_under(tmp_path)))
    pieces, chance = re.split(rb"(\W)", file.read_bytes()), random.Random(1)
    junk = [
        b"",
        b"0",
        b"-1",
        b"1e999",
        b"nan",
        b"null",
        b"[]",
        b"{}",
        b'"',
        b",",
        b"\n",
        b"\0",
        b"\xff",
    ]
    outcomes = set()
    for _ in range(100):
        damaged = [*pieces]
        damaged[chance.randrange(len(pieces))] = chance.choice(junk)
        file.unlink()
        file.write_bytes(b"".join(damaged))
        try:
            outcomes.add(type(readers.read(file)))
        except BadFile:
            outcomes.add(BadFile)
    assert outcomes == {formats.Labels, BadFile}


def test_a_bundle_holds_more_files_than_a_plain_zip_can():
    with Bundle(data := io.BytesIO()) as bundle:
        for number in range(66_000):
            bundle.add(f"é{number}", b"x")
    archive = zipfile.ZipFile(data)
    assert (len(archive.namelist()), archive.read("é65999")) == (66_001, b"x")


def test_parquet_keeps_strings_and_declares_its_images():
    crops = [*crops_of(AWKWARD), ExportCrop(99, "x", split="test", image=IMAGE)]
    archive = zipped("parquet", "crops", crops)
    train, test = (
        pq.read_table(io.BytesIO(archive.read(f"data/{s}.parquet"))) for s in ("train", "test")
    )
    assert train["text"].to_pylist() == AWKWARD
    assert test["image"].to_pylist() == [{"bytes": IMAGE, "path": "word_99.png"}]
    features = json.loads(train.schema.metadata[b"huggingface"])["info"]["features"]
    assert features["image"] == {"_type": "Image"}


def test_parquet_holds_only_a_few_large_images_at_a_time():
    crops = [ExportCrop(n, "x", image=bytes(3 * 2**20)) for n in range(5)]
    file = pq.ParquetFile(io.BytesIO(zipped("parquet", "crops", crops).read("data/train.parquet")))
    assert (file.num_row_groups, file.metadata.num_rows) == (3, 5)


def test_raw_answers_are_exact():
    texts = [*AWKWARD, "a\tb", "a\nb", "a\rb", ""]
    data = zipped("answers", "answers", [Answer(1, "w", t) for t in texts]).read("answers.tsv")
    rows = csv.DictReader(io.StringIO(data.decode(), newline=""), delimiter="\t")
    assert [row["text"] for row in rows] == texts


def test_recognition_formats_list_the_characters_they_need():
    assert zipped("paddle-rec", "crops", crops_of(["b ä"])).read("dict.txt").decode() == "b\nä\n"
    assert zipped("doctr-rec", "crops", crops_of(["b ä"])).read("vocab.txt").decode() == " bä"


def test_ppocrlabel_finds_each_page_under_its_own_folder_and_as_confirmed():
    pages = [replace(page, complete=False) for page in page_of(Word("a", BOX))]
    archive = zipped("paddle-det", "pages", pages)
    assert archive.read("partial/train/Label.txt").startswith(b"train/img_1.png\t[")
    assert archive.read("partial/train/fileState.txt") == b"train/img_1.png\t1\n"


def test_doctr_detection_gives_height_first_and_four_points():
    archive = zipped("doctr-det", "pages", page_of(Word("a", BOX)))
    label = json.loads(archive.read("train/labels.json"))["img_1.png"]
    assert label["img_dimensions"] == [500, 1000]
    assert label["polygons"] == [[[100, 50], [300, 50], [300, 90], [100, 90]]]


def test_a_format_says_which_words_it_cannot_hold():
    blank = ExportCrop(1, "", flag="blank")
    unreadable = replace(blank, flag="unreadable")
    assert [FORMATS[name].refusal(blank) for name in ("jsonl", "ocr-bridge", "gt-txt")] == [
        "",
        "",
        "marked blank",
    ]
    assert FORMATS["ocr-bridge"].refusal(unreadable) == "marked unreadable"
    assert FORMATS["paddle-rec"].refusal(ExportCrop(1, "a\tb")) == "holding a tab or a line break"
