import io

import pytest
from PIL import Image

from dropturk.datasets.models import Crop, Dataset, Page, Unit
from dropturk.datasets.stats import counts_of
from dropturk.exports import actions
from dropturk.label_import.terms import Outcome
from ocr_bridge.formats import readers
from ocr_bridge.formats.regions import lines_of
from ocr_bridge.formats.source import Source
from tests.exports.helpers import opened
from tests.label_import.helpers import current, scan
from tests.ocr_bridge.formats.archive_pages import PAGE, TEXTS
from tests.ocr_bridge.formats.test_regions import GAPPED, read, written


@pytest.fixture
def letter(dataset):
    return scan(dataset, None, None, None, name="box 4/Letter 1.tif")


def exported(engineer, dataset, layout):
    archive = opened(actions.freeze(engineer, [dataset], layout))
    names = [name for name in archive.namelist() if name.endswith(".xml")]
    return archive, [readers.read(Source(name, archive.read(name))).pages[0] for name in names]


@pytest.mark.parametrize("layout", ["page", "transkribus", "alto"])
def test_a_page_leaves_with_its_regions_lines_and_name(engineer, dataset, bring, letter, layout):
    bring({"a.xml": PAGE})
    archive, (back,) = exported(engineer, dataset, layout)
    assert back.regions == read(PAGE).pages[0].regions
    assert str(back.image) == "Letter 1.tif"
    assert Image.open(io.BytesIO(archive.read("train/Letter 1.tif"))).format == "TIFF"
    archive.fp.seek(0)
    for files in {"export.zip": archive.fp.read()}, {"a.xml": PAGE}:
        assert bring(files).counts == {Outcome.SAME: 3}


def test_lines_are_counted_as_lines(engineer, dataset, bring, letter):
    bring({"a.xml": PAGE})
    counts, card = counts_of(dataset), actions.freeze(engineer, [dataset], "jsonl").card
    assert (counts.words, counts.lines, current()) == (0, 3, TEXTS)
    assert (card["words"], card["lines"]) == ({}, {"train": 3})


def test_a_changed_region_is_taken_though_no_box_or_text_changed(engineer, dataset, bring, letter):
    bring({"a.xml": PAGE})
    assert bring({"a.xml": PAGE.replace("paragraph", "heading")}).counts[Outcome.LAYOUTS] == 1
    assert exported(engineer, dataset, "page")[1][0].regions[0].type == "heading"


def test_regions_follow_a_page_that_was_turned_upright(engineer, dataset, bring, letter):
    Page.objects.update(rotation=180)
    bring({"a.xml": PAGE})
    _, (back,) = exported(engineer, dataset, "page")
    assert lines_of(back.regions)[0].baseline == ((194, 138), (10, 138))
    assert back.image.name.startswith("Letter 1_img_")


def test_names_that_clash_or_could_do_harm_are_changed(engineer, dataset):
    for name in "a/scan.png", "b/Scan.png", "..\\..\\x.png", ".hidden.png", "book.pdf":
        scan(dataset, "Total", name=name)
    names = [
        back.image.name.partition("_img_")[0] for back in exported(engineer, dataset, "alto")[1]
    ]
    assert names == ["scan", "Scan", "_._.._x.png", "_hidden.png", "book"]


def test_a_data_set_of_lines_takes_a_files_words_as_lines(dataset, bring):
    Dataset.objects.update(unit=Unit.LINES)
    scan(dataset, None, None, None, name="img_1.png")
    bring({"a.xml": written("page", GAPPED[:2])})
    assert list(Crop.objects.current().values_list("label__text", "is_line")) == [
        ("Total due", True)
    ]


def test_an_unreadable_word_keeps_its_place_in_its_line(engineer, dataset, bring, letter):
    boxes = "".join(
        ",".join(f"{x},{y}" for x, y in word.quad) + f",{word.text or '###'}\n" for word in GAPPED
    )
    bring({"Letter 1.txt": boxes})
    lines = lines_of(exported(engineer, dataset, "page")[1][0].regions)
    assert [" ".join(word.text for word in line.words) for line in lines] == [
        "Total due",
        "",
        "12.50 EUR",
    ]


def test_a_transkribus_export_goes_in_without_a_problem(dataset, bring, letter):
    page = read(PAGE).pages[0]
    alto = written("alto", page.boxes, whole_lines=range(3)).replace(b"img_1.png", b"Letter 1.tif")
    files = {"metadata.xml": "<trpDocMetadata/>", "alto/a.xml": alto, "page/a.xml": PAGE}
    assert bring(files).problems == []
    assert letter.layout.regions[0]["type"] == "paragraph"


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"l.csv": ""}, "l.csv: The file is empty."),
        ({"l.xml": "\ufeff\n"}, "l.xml is empty."),
        ({"Letter 1.txt": "\n"}, "Letter 1.txt: it is empty, or has no boxes."),
        ({"a.png": "pixels"}, "None of the files holds labels. Images go under Documents."),
    ],
)
def test_a_file_with_nothing_in_it_says_so(preview, letter, files, cause):
    assert preview(files).report["problems"] == [cause]
