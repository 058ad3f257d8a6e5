import json
from dataclasses import replace

import pytest

from benchmarks.field_forms import SCHEMA, form
from ocr_bridge.errors import BadFile
from ocr_bridge.fields.alignment import placed
from ocr_bridge.fields.labels import infer_schema, load_labels, parse_labels, upright
from ocr_bridge.fields.schema import Value
from ocr_bridge.fields.scoring import FieldTally
from ocr_bridge.fields.tokens import text_of, tokens_of
from ocr_bridge.page import box_of, quad_of, turned
from tests.ocr_bridge.fields.typed import page_of


def test_types_and_line_items_follow_from_the_values():
    inferred = infer_schema([form(number)[2] for number in range(10)])
    assert {(f.name, f.type, f.is_single) for f in inferred.fields} == {
        (f.name, f.type, f.is_single) for f in SCHEMA.fields
    }
    assert [field.name for field in inferred.groups["line_item"]] == ["substance", "result"]


def test_a_code_of_digits_stays_text():
    assert infer_schema([[Value("zip", "02130")], [Value("zip", "10115")]]).fields[0].type == "text"


def test_values_may_be_given_without_boxes_and_as_numbers():
    text = '{"a.png": {"total": 4.20, "note": null, "items": [{"name": "Tea", "count": 2}]}}'
    assert parse_labels(text, "x")["a.png"] == [
        Value("total", "4.20"),
        Value("name", "Tea"),
        Value("count", "2"),
    ]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({"b.png": [{"field": "total", "text": "1"}]}, "no image named b.png"),
        ({"a.png": [{"text": "1"}]}, "under a.png.*`field`"),
        ({"a.png": [{"field": "total", "text": "1", "box": [9, 9, 2, 2]}]}, "left, top, right"),
        ({"a.png": []}, "holds no values"),
        (
            {"a.png": [{"field": "total", "text": "1", "box": [0.1, 0.2, 0.4, 0.3]}]},
            "not in shares",
        ),
        ({"a.png": {"from": {"name": "A"}, "to": {"name": "B"}}}, "“name” is both inside and out"),
        ([1], "Expected `object`"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, labels, message):
    (tmp_path / "a.png").touch()
    (tmp_path / "labels.json").write_text(json.dumps(labels), "utf-8-sig")
    with pytest.raises(BadFile, match=message):
        load_labels(tmp_path, tmp_path / "labels.json")


@pytest.mark.parametrize(
    "given",
    [
        {"total": {"text": "4.20", "box": [1, 2, 30, 40]}},
        {"values": [{"field": "total", "text": "4.20", "box": [1, 2, 30, 40]}]},
        [{"field": "total", "text": "4.20", "box": [1, 2, 30, 40]}, {"field": "a", "text": None}],
    ],
)
def test_the_two_forms_may_be_mixed(given):
    labels = parse_labels(json.dumps({"a.png": given}), "x")
    assert labels == {"a.png": [Value("total", "4.20", (1, 2, 30, 40))]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"a.png": {"item": "Tea", "item": "Milk"}}', "“item” comes twice"),
        ('{"a.png": {"total": "1"}, "a.png": {"tax": "2"}}', "“a.png” comes twice"),
        ('{\n"a.png": {"total": "1",}\n}', "x, line 2: JSON is malformed: trailing comma"),
        ("\n", "x is empty"),
    ],
)
def test_a_slip_in_typed_json_is_named(text, message):
    with pytest.raises(BadFile, match=message):
        parse_labels(text, "x")


def test_a_value_is_found_by_its_text_across_lines_and_inside_words():
    page = page_of("Example Ltd\n12 Mill Lane\nLeeds LS1 4AB\nTel:5550100")
    found = placed(
        [Value("address", "12 MILL LANE, LEEDS LS1 4AB"), Value("phone", "5550100")], [page]
    )
    assert [(v.text, v.row) for v in found] == [
        ("12 Mill Lane", 1),
        ("Leeds LS1 4AB", 2),
        ("5550100", 3),
    ]
    assert text_of([token for token in tokens_of(page) if token.row == 3]) == "Tel:5550100"


def test_boxes_drawn_on_a_sideways_image_are_turned_with_it():
    _, page, values = form(1)
    page = replace(page, rotation=90)
    sideways = [
        Value(v.field, v.text, box_of(turned(quad_of(*v.box), -90, page.width, page.height)))
        for v in values
    ]
    assert upright(sideways, [page]) == values
    assert upright(values, [page]) == values


def test_a_label_makes_only_one_value_right():
    tally, box = FieldTally(SCHEMA), (0, 0, 9, 9)
    labels = [Value("result", "4.2", box), Value("site", "OldWell", box)]
    found = [
        Value("result", "4,2"),
        Value("result", "4.2", confidence=0.5),
        Value("site", "old well"),
    ]
    tally.add(labels, found)
    assert tally.marks == [(1.0, True), (0.5, False), (1.0, True)]
    assert (tally.overall.recall, tally.by_field["result"].precision) == (100, 50)
