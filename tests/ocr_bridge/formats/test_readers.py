import json
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from ocr_bridge.errors import BadFile
from ocr_bridge.formats import load, readers
from ocr_bridge.formats.names import ImageIndex, files_under, is_hidden
from ocr_bridge.formats.source import Source
from ocr_bridge.page import quad_of

CORNERS = "10,10,30,10,30,20,10,20"
BOX = quad_of(10, 10, 30, 20)


@pytest.fixture
def folder(tmp_path):
    def make(files):
        for name, text in files.items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if text is None:
                Image.new("L", (100, 50), 255).save(path)
            else:
                path.write_bytes(text.encode())
        return tmp_path

    return make


def words(labels):
    return [(word.text, word.quad) for page in labels.pages for word in page.words]


def texts(labels, root):
    return {str(crop.image.relative_to(root)): crop.text for crop in labels.crops}


def alto(body, unit="pixel", size='WIDTH="100" HEIGHT="50"'):
    return (
        f"<alto><Description><MeasurementUnit>{unit}</MeasurementUnit></Description>"
        f"<Layout><Page {size}>{body}</Page></Layout></alto>"
    )


def test_plain_icdar_keeps_commas_and_quotes(folder):
    lines = f'\ufeff{CORNERS},1,250.00\r\n\r\n{CORNERS},"tar"\r\n{CORNERS},###\r\n{CORNERS},e\u0301'
    labels = load(folder({"a.b.JPG": None, "a.b.txt": lines, "._a.txt": "\0", "README.txt": "Hi"}))
    assert words(labels) == [("1,250.00", BOX), ('"tar"', BOX), ("é", BOX)]
    assert labels.pages[0].ignored == (BOX,)


def test_competition_icdar_unwraps_quotes_and_finds_images_in_another_folder(folder):
    root = folder({"images/img_1.jpg": None, "truth/gt_img_1.txt": f'{CORNERS},"a\\"b"'})
    assert words(load(root)) == [('a"b', BOX)]


def test_anticlockwise_corners_are_put_in_order(folder):
    root = folder({"a.png": None, "a.txt": "10,10,10,20,30,20,30,10,x"})
    assert words(load(root)) == [("x", BOX)]


def test_crops_with_the_same_names_stay_with_their_own_labels(folder):
    root = folder(
        {
            **dict.fromkeys(["one/0.png", "two/0.png", "one/1.nrm.png", "two/1.nrm.png"]),
            "one/labels.tsv": "0.png\tNA\twriter 1\n",
            "two/labels.tsv": "0.png\tnull\n",
            "one/1.gt.txt": "a\n",
            "two/1.gt.txt": "b\n",
        }
    )
    labels = load(root)
    expected = {"one/0.png": "NA", "two/0.png": "null", "one/1.nrm.png": "a", "two/1.nrm.png": "b"}
    assert texts(labels, root) == expected
    assert {crop.group for crop in labels.crops} == {"", "writer 1"}


def test_empty_text_is_no_label_unless_it_is_flagged_blank(folder):
    root = folder({"a.png": None, "b.png": None, "l.csv": "file,text,flag\na.png,,blank\nb.png,,"})
    labels = load(root)
    assert texts(labels, root) == {"a.png": ""}
    assert labels.skipped == ["l.csv, line 3: b.png has no text, and no “blank” flag."]


def test_a_missing_image_is_reported_and_the_rest_load(folder):
    root = folder({"a.png": None, "l.csv": "Image;Label\nC:\\scans\\A.PNG;x\nb.png;y\n"})
    labels = load(root / "l.csv")
    assert texts(labels, root) == {"a.png": "x"}
    assert labels.skipped == ["l.csv, line 3: there is no image named b.png."]


def test_page_xml_falls_back_to_lines_and_takes_the_main_reading(folder):
    xml = """<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2013-07-15">
      <Page imageFilename="elsewhere/a.tif" imageWidth="200" imageHeight="100"><TextRegion>
      <TextLine><Coords points="60,20 60,40 40,38 20,40 20,20"/><Word/>
      <TextEquiv index="2"><Unicode>no</Unicode></TextEquiv>
      <TextEquiv index="1"><Unicode>a b</Unicode></TextEquiv>
      </TextLine></TextRegion></Page></PcGts>"""
    assert words(load(folder({"a.png": None, "page/a.xml": xml}))) == [("a b", BOX)]


def test_alto_in_other_units_is_scaled_to_the_image(folder):
    line = '<TextLine><String CONTENT="ab" HPOS="40" VPOS="40" WIDTH="80" HEIGHT="40"/>'
    xml = alto(line + '<HYP CONTENT="-"/></TextLine>', "mm10", 'WIDTH="400" HEIGHT="200"')
    assert words(load(folder({"a.png": None, "a.xml": xml}))) == [("ab-", BOX)]


def test_label_studio_takes_ground_truth_and_never_skipped_work(folder):
    def annotation(text, **rest):
        return {"result": [{"id": "1", "type": "textarea", "value": {"text": [text]}}], **rest}

    tasks = [
        {
            "data": {"scan": "/data/upload/1/0a1b2c3d-caf%C3%A9.png"},
            "annotations": [annotation("right", ground_truth=True), annotation("wrong")],
        },
        {"data": {"scan": "b.png"}, "annotations": [annotation("no", was_cancelled=True)]},
    ]
    root = folder({"cafe\u0301.png": None, "b.png": None, "export.json": json.dumps(tasks)})
    labels = load(root)
    assert [crop.text for crop in labels.crops] == ["right"]
    assert labels.skipped == ["export.json, task 2: nobody has annotated it."]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", f"{CORNERS},x\n1,2,3,y", "a.txt, line 2: expected x1,y1"),
        ("a.txt", f"{CORNERS},x\n1,2,3,4,5,6,7,nan,y", "a.txt, line 2: expected x1,y1"),
        ("a.gt.txt", "one\ntwo", "line 2: a .gt.txt file holds one line"),
        ("l.csv", "file,text\na.png,x\na.png,y", "line 3: a.png has another text at l.csv, line 2"),
        ("l.csv", "name,age\na,1", "holds no labelled pages or crops"),
        ("l.csv", "file,group\na.png,1", "no “text” column"),
        ("l.jsonl", '{"image": "a.png", "text": 12}', "line 1: Expected `str`, got `int`"),
        ("Label.txt", 'a.png\t[{"transcription": "x"}]', "line 1: .* field `points`"),
        ("labels.json", '{"é": "é",\n"b": "y",\n"c" "z"}', "line 3: JSON is malformed"),
        ("e.json", '[{"ocr": "a.png"}]', "not JSON-MIN"),
        ("a.xml", "<alto>", "not well-formed XML"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY e "x">]><alto>&e;</alto>', "declares XML entities"),
        ("a.xml", alto("", "mm10", ""), "needs WIDTH and HEIGHT"),
        ("a.xml", alto("", size='WIDTH="50" HEIGHT="100"'), "50 x 100, but a.png is 100 x 50"),
    ],
)
def test_broken_labels_are_refused_with_their_cause(folder, name, text, message):
    with pytest.raises(BadFile, match=message):
        load(folder({"a.png": None, name: text}))


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "a.xml").open("wb") as file:
        file.truncate(65 * 2**20)
    with pytest.raises(BadFile, match="larger than 64 MB"):
        load(tmp_path)


def test_a_name_that_fits_two_images_is_never_guessed():
    index = ImageIndex([("may/a.png", 1), ("june/a.png", 2), ("b.png", 3), ("b.jpg", 4)])
    assert [index.find("x/june/a.png"), index.find("a", "may"), index.find("b.jpg")] == [2, 1, 4]
    with pytest.raises(BadFile, match=r"could be may/a\.png or june/a\.png"):
        index.find("a.png")


def test_the_deepest_shared_folders_pick_among_images_of_one_name():
    index = ImageIndex((f"{writer}/crops/0.png", writer) for writer in range(3))
    assert [index.find("crops/0.png", "1"), index.find("C:/data/2/crops/0.PNG")] == [1, 2]


def test_a_paddle_label_ends_at_the_next_tab(folder):
    root = folder({"a.png": None, "rec_gt.txt": "a.png\tTotal\t100\t50\n"})
    assert texts(load(root), root) == {"a.png": "Total"}


def test_a_damaged_image_does_not_stop_the_other_pages(folder):
    root = folder({"a.png": "no image", "a.xml": alto(""), "b.png": None, "b.xml": alto("")})
    assert [page.image.name for page in load(root).pages] == ["a.png", "b.png"]


def test_heavy_libraries_wait_until_their_format_is_used():
    code = "import sys, ocr_bridge.formats; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"cv2", "lxml", "numpy", "openpyxl", "pyarrow"} & set(loaded)


@pytest.mark.parametrize(
    "cells", [("Latin,1,250", "Arabic,###"), ('0,"1,250"', '1,"###"'), ("0.98,1,250", "0.5,###")]
)
def test_a_column_before_every_icdar_text_is_not_part_of_it(folder, cells):
    labels = load(folder({"a.png": None, "a.txt": "".join(f"{CORNERS},{c}\n" for c in cells)}))
    assert (words(labels), labels.pages[0].ignored) == ([("1,250", BOX)], (BOX,))


def test_a_scripts_name_is_text_where_other_lines_have_none(folder):
    root = folder({"a.png": None, "a.txt": f"{CORNERS},Latin,Greek\n{CORNERS},Hello"})
    assert words(load(root)) == [("Latin,Greek", BOX), ("Hello", BOX)]


def test_a_polygon_is_not_taken_for_four_corners_and_a_number(folder):
    with pytest.raises(BadFile, match="more than the four corners"):
        load(folder({"a.png": None, "a.txt": f"{CORNERS},5,15,8,12,Hello"}))


def test_a_formulas_error_saved_to_csv_is_named_and_is_text_in_tsv(folder):
    root = folder({"a.png": None, "b.png": None, "l.csv": "a.png,#NAME?", "l.tsv": "b.png\t#N/A"})
    labels = load(root)
    assert texts(labels, root) == {"b.png": "#N/A"}
    assert "l.csv, line 1: #NAME? is a spreadsheet's error" in labels.skipped[0]


def label_studio_task(*typed):
    size = {"original_width": 100, "original_height": 50}
    box = {"id": "r", "value": {"x": 10, "y": 20, "width": 20, "height": 20}, **size}
    results = [
        {"id": key, "type": "textarea", "from_name": field, "value": {"text": [text]}}
        for key, field, text in typed
    ]
    return json.dumps([{"data": {"ocr": "a.png"}, "annotations": [{"result": [box, *results]}]}])


def test_label_studio_text_that_belongs_to_no_box_is_not_dropped_silently(folder):
    with pytest.raises(BadFile, match="the text “Main Street” belongs to no box"):
        load(folder({"a.png": None, "e.json": label_studio_task(("t", "text", "Main Street"))}))


def test_label_studio_notes_do_not_replace_the_transcription(folder):
    task = label_studio_task(("r", "transcription", "Total"), ("r", "notes", "Faint"))
    assert words(load(folder({"a.png": None, "e.json": task}))) == [("Total", BOX)]


def test_label_studios_name_for_an_upload_finds_the_image():
    index = ImageIndex([("Scan 001.jpg", 1), ("Bill (2).png", 2), ("a b.png", 3), ("a_b.png", 4)])
    assert [index.find("1a2b3c4d-Scan_001.jpg"), index.find("1a2b3c4d-Bill_2.png")] == [1, 2]
    with pytest.raises(BadFile, match="could be a_b or a b"):
        index.find("1a2b3c4d-a_b.png")


def test_an_empty_file_is_named_and_transkribus_metadata_is_passed_over(folder):
    files = {"a.png": None, "a.gt.txt": "x", "metadata.xml": "<trpDocMetadata/>", "b.xml": "\n"}
    assert load(folder(files)).skipped == ["b.xml is empty."]


@pytest.mark.parametrize("name", [".DS_Store", "~$a.xlsx", "Thumbs.db", "__MACOSX/a.png", "a/.b/c"])
def test_folders_and_zips_agree_on_what_is_hidden(folder, name):
    assert is_hidden(name)
    assert [file.name for file in files_under(folder({name: "", "kept.txt": ""}))] == ["kept.txt"]


PREDICTION = {"score": 0.25, "result": [{"type": "textarea", "value": {"text": ["x"]}}]}
PREDICTED = json.dumps([{"data": {"ocr": "a.png"}, "predictions": [PREDICTION]}])
SCORED = {
    "l.csv": "file;text;Score\na.png;x;0,25",
    "l.tsv": "file\ttext\tconf\na.png\tx\t25",
    "l.jsonl": '{"image": "a.png", "text": "x", "confidence": 0.25}',
    "rec.txt": "a.png\tx\t0.25",
    "Label.txt": 'a.png\t[{"transcription": "x", "points": [[1, 1], [9, 9]], "score": 0.25}]',
    "a.txt": f"{CORNERS},0.25,x",
    "e.json": PREDICTED,
    "a.xml": alto(
        '<TextLine><String CONTENT="x" WC="0.25" HPOS="1" VPOS="1" WIDTH="8" HEIGHT="8"/>'
        "</TextLine>"
    ),
    "p.xml": '<PcGts><Page><TextRegion><TextLine><Coords points="1,1 9,9"/><TextEquiv conf=".25">'
    "<Unicode>x</Unicode></TextEquiv></TextLine></TextRegion></Page></PcGts>",
}


@pytest.mark.parametrize("name", SCORED)
def test_a_models_output_keeps_its_confidence(name):
    labels = readers.read(Source(name, SCORED[name].encode()), predictions=True)
    (read,) = labels.crops or labels.pages[0].words
    assert (read.text, read.confidence) == ("x", 0.25)


@pytest.mark.parametrize("gap", ["", "NaN", "inf", "#DIV/0!", "n/a"])
def test_a_row_without_a_confidence_is_not_the_surest_of_its_table(gap):
    def confidences(first):
        content = f"file,text,confidence\na.png,x,{first}\nb.png,y,{gap}".encode()
        return [crop.confidence for crop in readers.read(Source("l.csv", content)).crops]

    assert confidences("\uff10\uff0e\uff15") == [0.5, 0.0]
    assert confidences(gap) == [1.0, 1.0]


def test_json_lines_may_name_the_image_as_a_table_does():
    (crop,) = readers.read(Source("l.jsonl", b'{"file": "a.png", "text": "x"}')).crops
    assert crop.image.name == "a.png"


def test_a_prediction_is_no_label():
    assert readers.read(Source("e.json", PREDICTED.encode())).crops == []


def read(name, text):
    return readers.read(Source(name, text.encode()))


def test_one_among_percentages_is_one_percent():
    labels = read("l.csv", "file,text,conf\na.png,x,95\nb.png,y,80\nc.png,z,1")
    assert [crop.confidence for crop in labels.crops] == [0.95, 0.8, 0.01]


def test_excels_quotes_in_a_text_file_are_not_part_of_the_label():
    saved = 'a.png\t"1,50"\r\nb.png\t"5"" nail"\r\n'
    assert [crop.text for crop in read("labels.txt", saved).crops] == ["1,50", '5" nail']
    assert read("rec_gt_train.txt", saved).crops[0].text == '"1,50"'


def test_a_code_that_a_spreadsheet_rounded_is_no_label():
    labels = read("l.csv", "file,text,flag\na.png,4.00638E+12,\nb.png,1e5,\nc.png,,Blank")
    assert [(crop.text, crop.flag) for crop in labels.crops] == [("1e5", ""), ("", "blank")]
    assert "line 2: 4.00638E+12 is a spreadsheet's rounding" in labels.skipped[0]


@pytest.mark.parametrize("image", ["a.png", {"path": "a.png"}])
def test_a_data_frames_empty_cells_are_empty(tmp_path, image):
    rows = [{"image": image, "text": text, "group": None} for text in ("x", None)]
    (tmp_path / "l.jsonl").write_text("\n".join(map(json.dumps, rows)))
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "l.parquet")
    for name in "l.jsonl", "l.parquet":
        crops = readers.read(tmp_path / name).crops
        assert [(c.image.name, c.text, c.group) for c in crops] == [
            ("a.png", "x", ""),
            ("a.png", "", ""),
        ]


def test_alto_may_have_decimal_commas():
    line = '<TextLine><String CONTENT="a" HPOS="10,5" VPOS="10" WIDTH="19,5" HEIGHT="10"/>'
    labels = read("a.xml", alto(line + "</TextLine>", size='WIDTH="100,0" HEIGHT="50,0"'))
    assert (labels.pages[0].size, words(labels)) == ((100, 50), [("a", quad_of(10.5, 10, 30, 20))])


@pytest.mark.parametrize(("word", "mark"), [("ab-", "-"), ("ab", "173"), ("ab", "\xad")])
def test_altos_hyphen_is_the_one_that_is_printed(word, mark):
    line = f'<TextLine><String CONTENT="{word}" HPOS="10" VPOS="10" WIDTH="20" HEIGHT="10"/>'
    xml = alto(f'{line}<HYP CONTENT="{mark}"/></TextLine>')
    assert words(read("a.xml", xml)) == [("ab-", BOX)]


def page_part(tag, text, inside=""):
    reading = f"<TextEquiv><Unicode>{text}</Unicode></TextEquiv>"
    return f'<{tag}><Coords points="10,10 30,20"/>{inside}{reading}</{tag}>'


@pytest.mark.parametrize(
    ("line", "texts"),
    [("Tota1 due", ["Tota1", "due"]), ("Tota1due", ["Tota1", "due"]), ("Total due", ["", "due"])],
)
def test_a_word_that_its_line_contradicts_is_reported_and_is_no_label(line, texts):
    parts = page_part("TextLine", line, page_part("Word", "Tota1") + page_part("Word", "due"))
    labels = read("a.xml", f"<PcGts><Page>{page_part('TextRegion', '', parts)}</Page></PcGts>")
    assert [box.text for box in labels.pages[0].boxes] == texts
    assert len(labels.skipped) == texts.count("")


@pytest.mark.parametrize("lines", ["", page_part("TextLine", "")])
def test_text_that_only_a_region_has_is_reported(lines):
    labels = read("a.xml", f"<PcGts><Page>{page_part('TextRegion', 'Total', lines)}</Page></PcGts>")
    assert not labels.pages[0].complete
    assert "a region has text but its lines have none" in labels.skipped[0]
