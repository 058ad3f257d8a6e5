from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ocr_bridge.fields.parsing import parse
from ocr_bridge.fields.records import record_of
from ocr_bridge.fields.schema import PRESETS, FieldSpec, Schema, Value

INVOICE = PRESETS["invoice"]


@pytest.mark.parametrize(
    ("kind", "text", "value"),
    [
        ("amount", "$1,234.50", "1234.50"),
        ("amount", "1.234,50 €", "1234.50"),
        ("amount", "1 234,50", "1234.50"),
        ("amount", "CHF 1'234.5", "1234.50"),
        ("amount", "Rs.1,23,456.00", "123456.00"),
        ("amount", "48.000", "48000.00"),
        ("amount", ".87", "0.87"),
        ("amount", "-$4.20", "-4.20"),
        ("amount", "108.85-", "-108.85"),
        ("amount", "(12.00)", "-12.00"),
        ("amount", "7.00 T1", "7.00"),
        ("amount", "2.00 3.00", None),
        ("amount", "free", None),
        ("number", "4x", "4"),
        ("number", "2.516G", "2.516"),
        ("number", "0,250 kg", "0.250"),
        ("number", "1,200", "1200"),
        ("date", "1er janvier 2026", "2026-01-01"),
        ("date", "31/02/2026", None),
        ("text", "0012", "0012"),
    ],
)
def test_a_value_is_read_as_its_type(kind, text, value):
    assert parse(kind, text) == value


@given(st.integers(-(10**11), 10**11), st.sampled_from([",.", ".,", " ,", "'."]))
def test_an_amount_survives_any_way_of_writing_it(cents, marks):
    amount = Decimal(cents) / 100
    written = f"{amount:,.2f}".translate(str.maketrans(",.", marks))
    assert parse("amount", written) == f"{amount:.2f}"


@given(st.sampled_from(["date", "amount", "number"]), st.text())
def test_any_text_can_be_parsed(kind, text):
    assert parse(kind, text) != ""


def record(*rows, **options):
    values = [
        Value(field, text, (100 * column, 0, 100 * column + 90, 20), row=number)
        for number, row in enumerate(rows)
        for column, (field, text) in enumerate(row.items())
    ]
    return record_of(INVOICE, values[::-1], **options)


def items(*rows):
    found = record(*rows).plain()["line_item"]
    return [(item["description"], item["amount"]) for item in found]


def test_a_line_items_text_may_wrap():
    rows = {"description": "Logo", "amount": "9"}, {"description": "in colour"}
    assert items(*rows, {"description": "Flyer", "amount": "5"}) == [
        ("Logo in colour", "9.00"),
        ("Flyer", "5.00"),
    ]


def test_a_line_items_figures_may_stand_under_its_text():
    rows = {"description": "Logo"}, {"amount": "9"}, {"description": "Flyer"}, {"amount": "5"}
    assert items(*rows) == [("Logo", "9.00"), ("Flyer", "5.00")]


def test_a_missing_text_does_not_shift_the_other_items():
    rows = [{"description": "Logo", "amount": "9"}, {"amount": "2"}]
    rows.append({"description": "Flyer", "amount": "5"})
    assert items(*rows) == [("Logo", "9.00"), (None, "2.00"), ("Flyer", "5.00")]


def test_a_single_field_joins_its_lines_and_a_repeated_one_lists_them():
    found = record({"vendor": "Example"}, {"vendor": "Studio"}, {"tax": "1"}, {"tax": "2"}).plain()
    assert (found["vendor"], found["tax"]) == ("Example Studio", ["1.00", "2.00"])
    assert found["total"] is None


def test_the_surest_of_two_totals_is_taken():
    values = [Value("total", "1.00", confidence=0.6), Value("total", "63.90", confidence=0.9)]
    assert record_of(INVOICE, values).plain()["total"] == "63.90"


def test_another_date_settles_the_order_of_day_and_month():
    (alone,) = record({"date": "03/04/2026"}, day_first=False).entries["date"]
    assert (alone.value, alone.ambiguous) == ("2026-03-04", True)
    (settled,) = record({"date": "03/04/2026"}, {"due_date": "03/25/2026"}).entries["date"]
    assert (settled.value, settled.ambiguous) == ("2026-03-04", False)


def test_a_name_is_used_once():
    with pytest.raises(ValueError, match="used twice"):
        Schema((FieldSpec("Item"), FieldSpec("price", group="item")))
