import re
from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ocr_bridge.fields import extract
from ocr_bridge.fields.rows import rows_of
from ocr_bridge.page import Page, Word
from tests.ocr_bridge.fields.typed import page_of


def values(text, **options):
    found = extract([page_of(text, **options)])
    return tuple(f and f.value for f in (found.vendor, found.date, found.total, found.number))


SHOP = """
        Welcome to Hillside Grocer
        410 Elm Street
        Dayton, OH 45402
        (937) 555-0100
MILK 1 GAL                  3.49
BREAD                       2.50
SUBTOTAL                    5.99
TAX 7.25%                   0.43
TOTAL                       6.42
CASH                       20.00
CHANGE                     13.58
TOTAL SAVINGS               1.00
TOTAL ITEMS SOLD 2
03/14/26 18:02       TRANS # 7731
Return by 04/13/26
"""
INVOICE = """
INVOICE
Bill to:                              Example Design Studio
Sample Holdings Ltd                   12 Mill Lane
1 High Street                         Leeds LS1 4AB

Invoice No.          Due date             Invoice date
INV-2026/041         30 April 2026        1st April 2026

Description          Qty       Price          Total
Logo                 1         1,200.00       1,200.00
Subtotal                                      £1,200.00
VAT 20%                                       £240.00
Total due                                     £1,440.00
"""
RECHNUNG = """
Muster Werkzeug GmbH · Hauptstraße 5 · 10115 Berlin
Rechnungsnummer: RE-88120
Lieferdatum: 27.02.2026
Rechnungsdatum: 2. März 2026
Summe netto                   1.000,00 €
MwSt. 19 %                      190,00 €
Gesamtbetrag                  1.190,00 €
"""
ROUNDED = """
CONTOH HARDWARE
ENTERPRISE (KUALA
LUMPUR) SDN BHD (123456-X)
NO 1, JALAN SATU
Receipt #: CS00123       Date: 19-03-18
Total incl. GST              RM 45.34
Rounding adj                   RM .01
Rounding                     RM 45.35
Cash                         RM 50.00
Change                        RM 4.65
GST summary      Amount      Tax
Total             42.77     2.57
"""


@pytest.mark.parametrize("slope", [0, 0.06, -0.06])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (SHOP, ("Hillside Grocer", "2026-03-14", "6.42", "7731")),
        (INVOICE, ("Example Design Studio", "2026-04-01", "1440.00", "INV-2026/041")),
        (RECHNUNG, ("Muster Werkzeug GmbH", "2026-03-02", "1190.00", "RE-88120")),
        (
            ROUNDED,
            ("CONTOH HARDWARE ENTERPRISE (KUALA LUMPUR) SDN BHD", "2018-03-19", "45.35", "CS00123"),
        ),
    ],
    ids=["shop", "invoice", "rechnung", "rounded"],
)
def test_fields_are_found_on_level_and_tilted_pages(text, expected, slope):
    assert values(text, slope=slope) == expected


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("Total TTC      1 234,50 €", "1234.50"),
        ("Total      CHF 1'234.50", "1234.50"),
        ("Total      Rs.1,23,456.00", "123456.00"),
        ("Total      ¥1,200", "1200.00"),
        ("Total      1 200 ₽", "1200.00"),
        ("Total      15 000 Ft", "15000.00"),
        ("Total      2 450,-", "2450.00"),
        ("Total      1 250 000", "1250000.00"),
        ("Total      2 234.50", "234.50"),
        ("Total      -₺12,50", "-12.50"),
        ("T O T A L      1 2 . 5 0", "12.50"),
        ("Total......12.50", "12.50"),
        ("Total      -$12.50", "-12.50"),
        ("Total (3 items)      12.50", "12.50"),
        ("Amount due\n$12.50", "12.50"),
        ("Total      80.00\nPaid      80.00\nBalance due      0.00", "80.00"),
        ("Total      20.00\nTip      4.00\nTotal      24.00", "24.00"),
        ("Subtotal      20.00\nDiscount      5.00\nTotal      15.00", "15.00"),
    ],
)
def test_totals_as_they_are_written(text, total):
    assert values(text)[2] == total


def test_an_ambiguous_date_follows_the_setting_and_is_marked():
    pages = [page_of("Date: 03/04/2026")]
    day_first, month_first = extract(pages).date, extract(pages, day_first=False).date
    assert (day_first.value, month_first.value) == ("2026-04-03", "2026-03-04")
    assert day_first.ambiguous
    assert month_first.ambiguous


def test_another_date_on_the_page_settles_the_order():
    found = extract([page_of("Date: 03/04/2026\nDue date: 03/25/2026")]).date
    assert (found.value, found.ambiguous) == ("2026-03-04", False)


@given(
    st.dates(date(2000, 1, 1), date(2040, 1, 1)),
    st.sampled_from(["%d/%m/%Y", "%d.%m.%y", "%Y-%m-%d", "%d %b %Y", "%B %d, %Y", "%d-%b-%y"]),
)
def test_dates_as_they_are_written(day, form):
    assert values(f"Date: {day:{form}} 10:15")[1] == day.isoformat()


@pytest.mark.parametrize(
    ("confidence", "vendor"), [(0.5, "Hillside Hardware Ltd"), (0.95, "Hil1side Hardwarc Ltd")]
)
def test_only_a_doubtful_name_is_mended(confidence, vendor):
    page = page_of("Hil1side Hardwarc Ltd\n1 High Street\nThanks from Hillside")
    doubted = (replace(word, confidence=confidence) for word in page.words[:2])
    assert extract([replace(page, words=(*doubted, *page.words[2:]))]).vendor.value == vendor


def test_a_field_knows_its_page_and_box():
    second = replace(page_of("Total      9.90"), number=2)
    total = extract([page_of("Example Ltd"), second]).total
    assert (total.page, total.box) == (2, second.words[1].box)
    assert 0.9 < total.confidence <= 0.99


def test_a_letter_has_no_fields():
    assert values("With regard to your 2 letters\nCall 555-0100 before noon.") == (None,) * 4
    assert values("") == (None,) * 4


@given(
    st.lists(st.sampled_from([*SHOP.split(), *ROUNDED.split(), "\n", "    "]) | st.text(max_size=4))
)
def test_any_text_is_safe(pieces):
    total = values(" ".join(pieces))[2]
    assert total is None or re.fullmatch(r"-?\d+\.\d\d", total)


def test_amounts_stay_with_their_captions_where_the_tilt_changes_down_the_page():
    lines = ["1 SOUP OF THE DAY E        2.80"] * 12 + [
        "Sub Total:                55.10",
        "Service Charge:            5.51",
        "Govt Tax:                  3.31",
        "Total:                    63.92",
        "Rnd Adj                    0.02-",
        "Amt Due:                  63.90",
        "1 STORED 25 Dec 13 15:14:22",
    ]
    level = page_of("\n".join(lines))
    photographed = tuple(
        Word(w.text, tuple((x, y + (0.14 - y / 4000) * x) for x, y in w.quad), 0.99, w.line)
        for w in level.words
    )
    page = Page(1000, 1000, photographed)
    assert [row.text for row in rows_of(page)] == [" ".join(line.split()) for line in lines]
    assert extract([page]).total.value == "63.90"


@pytest.mark.parametrize(
    "text",
    [
        "Tempo is given in frames per beat at 24, 25, or 30 frames per second",
        "The sequencer weighs 12.50 kg\nand its screen measures 4.25 inches",
        "Members save up to $20.00 a month",
    ],
)
def test_a_figure_that_nothing_calls_a_total_is_none(text):
    assert values(text)[2] is None


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("Le ler janvier 2026", "2026-01-01"),
        ("Le Ier mars 2026", "2026-03-01"),
        ("Dated lst April 2026", "2026-04-01"),
        ("Dated 2lst April 2026", "2026-04-21"),
        ("Datum: l. März 2026", "2026-03-01"),
        ("Date: 1l/O3/2O26", "2026-03-11"),
    ],
)
def test_letters_misread_for_a_dates_digits_are_mended(text, day):
    assert values(text)[1] == day


@pytest.mark.parametrize(
    "street", ["17 Market Square", "2290 Broadway", "Viale Vaticano 100", "Richmond, CA #482"]
)
def test_a_street_is_never_the_vendor(street):
    sale = "\nReceipt No: 066150\nDate: 14/08/2026\nTea      2.50\nTOTAL      2.50"
    page = page_of(f"NORTHSIDE\n{street}{sale}")
    assert extract([page]).vendor.value == "NORTHSIDE"
    faded = replace(page, words=(replace(page.words[0], confidence=0.2), *page.words[1:]))
    assert extract([faded]).vendor is None
    assert values(street + sale)[0] is None


def test_a_doubtful_legal_form_is_mended_and_does_not_cost_the_name():
    page = page_of("Contoh Hardware SEN 3HD\nNo 1, Jalan Satu\nTotal      9.90")
    doubted = (replace(word, confidence=0.2) for word in page.words[2:4])
    page = replace(page, words=(*page.words[:2], *doubted, *page.words[4:]))
    assert extract([page]).vendor.value == "Contoh Hardware SDN BHD"


@pytest.mark.parametrize(
    ("head", "vendor"),
    [
        ("Contoh Hardware SON. BHD.\nNo 1, Jalan Satu", "Contoh Hardware SDN. BHD."),
        ("24 Contoh Mart 5/B (123456-X)\nLot 2, Jalan Satu\nTaman Dua", "24 Contoh Mart S/B"),
        ("Hillside Pet Ltd\n1 High Street", "Hillside Pet Ltd"),
        ("Hillside Hardware &\nElectrical\n1 High Street", "Hillside Hardware & Electrical"),
        ("NORTHSIDE\nDAYTON\n410 Elm Street\nDayton, OH 45402", "NORTHSIDE"),
    ],
)
def test_a_name_is_whole_and_spelt_as_names_are(head, vendor):
    assert values(f"{head}\nTotal      9.90")[0] == vendor
