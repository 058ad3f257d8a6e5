import csv
import io
from datetime import date

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ocr_bridge.errors import BadFile
from ocr_bridge.formats import table
from ocr_bridge.formats.source import Source

COLUMNS = {"file": ["image"], "text": ["label"]}
EXPECTED = [("a.png", "0012"), ("b.png", "NA"), ("c.png", "1,50")]


def named(data):
    return Source("The table", data)


def read(source, **options):
    data = source.encode() if isinstance(source, str) else source
    return [(row["file"], row["text"]) for row in table.read(named(data), COLUMNS, **options)]


def workbook(*sheets, styles=None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    for cell, style in (styles or {}).items():
        sheet[cell].number_format = style
    book.save(data := io.BytesIO())
    return data.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        'file,text\na.png,0012\nb.png,NA\nc.png,"1,50"',
        '\ufefffile,text\r\na.png,0012\r\nb.png,NA\r\nc.png,"1,50"\r\n',
        'file,text\ra.png,0012\rb.png,NA\rc.png,"1,50"\r',
        "sep=;\nFile;TEXT\na.png;0012\nb.png;NA\nc.png;1,50\n",
        'Batch "7, May\n\n Label , Image ,\n0012, a.png,\n,,\nNA, b.png,\n"1,50", c.png,\n\n',
        'file\ttext\na.png\t0012\nb.png\tNA\nfile\ttext\nc.png\t"1,50"\n',
        '"file"\t"text"\n"a.png"\t"0012"\n"b.png"\t"NA"\n"c.png"\t"1,50"\n',
        "note|file|text\nx|a.png|0012\n|b.png|NA\n|c.png|1,50\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(text):
    assert read(text) == EXPECTED


def test_a_header_is_optional_only_when_asked():
    text = "a.png\t0012\nb.png\tNA\nc.png\t1,50\n"
    assert read(text, is_data=any) == EXPECTED
    with pytest.raises(BadFile, match="no “file” or “text” column"):
        read(text)


def test_a_word_that_is_also_a_heading_is_not_taken_for_the_header():
    assert read("a.png\ttext\nb.png\tx", is_data=any) == [("a.png", "text"), ("b.png", "x")]


def test_quotes_in_plain_tsv_are_text():
    text = 'a.png\t"tar"\nb.png\t"LUCKY\nc.png\tSTRIKE"\n'
    assert [text for _, text in read(text, is_data=any)] == ['"tar"', '"LUCKY', 'STRIKE"']


def test_a_row_knows_its_line_after_a_cell_with_line_breaks():
    rows = table.read(named(b'Title\nfile,text\na,"x\ny"\n\nb,z\n'), COLUMNS)
    assert [(row.line, row["text"]) for row in rows] == [(3, "x\ny"), (6, "z")]


def test_an_alias_may_hold_a_wildcard():
    (row,) = table.read(
        named(b"HITId,Answer.word\n7,x\n"), {"task": ["HITId"], "text": ["Answer.*"]}
    )
    assert row.cells == {"task": "7", "text": "x"}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("", "is empty"),
        ("Title\nfile,words\na,b\n", "no “text” column. Line 2 has: “file”, “words”"),
        ("file,text,Text\na,b,c\n", "line 1: “text” and “Text” could each be"),
        ("file,text\na,b\nc,1,50\n", "line 3: 2 cells expected, 3 found. Put quotes"),
        ("file,text\na,b\nc\n", "line 3: 2 cells expected, 1 found"),
        ('file,text\na,"b\nc,d\n', "line 2: a cell opens with a quote"),
        ("file,text\na,café\n".encode("cp1252"), "line 2: this is not UTF-8"),
        (b"\xd0\xcf\x11\xe0", "old or locked Excel file"),
        (b"PK\x03\x04 and nothing more", "not an Excel workbook"),
    ],
)
def test_a_refusal_names_the_line_and_the_cause(source, message):
    with pytest.raises(BadFile, match=message):
        read(source)


def test_a_workbook_gives_each_cell_as_it_is_shown():
    cells = [12, 1.5, 7, "=1+1", True, 1250, None]
    rows = [["Labels"], [], ["File", "Text"], *(["a", cell] for cell in cells)]
    data = workbook([["Notes"]], rows, styles={"B4": "0000", "B5": "0.00", "B9": "#,##0.00"})
    assert [text for _, text in read(data)] == ["0012", "1.50", "7", "=1+1", "TRUE", "1,250.00", ""]


def test_a_date_is_refused_only_in_a_wanted_column():
    day = date(2024, 1, 2)
    assert read(workbook([["file", "text", "when"], ["a", "b", day]])) == [("a", "b")]
    with pytest.raises(BadFile, match="row 2: the spreadsheet turned the “text” cell into"):
        read(workbook([["file", "text"], ["a", day]]))


@settings(derandomize=True, deadline=None)
@given(st.text("=+-@'\" ;,\t\r\na1"))
def test_no_csv_cell_starts_a_formula_and_the_text_can_be_recovered(text):
    written = b"".join(table.csv_chunks(["n", "text"], [[1, text]])).decode("utf-8-sig")
    for delimiter in ",;":
        rows = csv.reader(io.StringIO(written, newline=""), delimiter=delimiter)
        assert not any(cell.lstrip().startswith(tuple("=+-@")) for row in rows for cell in row)
    assert table.unguard(list(csv.reader(io.StringIO(written, newline="")))[1][1]) == text


def test_numbers_stay_numbers_in_csv():
    assert b"".join(table.csv_chunks(["n"], [[-2]])) == b'\xef\xbb\xbf"n"\r\n-2\r\n'


def test_a_table_without_a_header_may_have_a_title():
    rows = read("Batch 7;\n;\na.png;\nb.png;NA\n", is_data=lambda cells: cells[0].endswith(".png"))
    assert rows == [("a.png", ""), ("b.png", "NA")]


def names_image(cells):
    return cells[0].endswith(".png")


@pytest.mark.parametrize("blank", ["d.png", "d.png\t"])
def test_trimming_the_last_tab_does_not_turn_quotes_into_quoting(blank):
    text = f'a.png\t"Hello\nb.png\tdear\nc.png\tworld"\n{blank}\ne.png\t"tar"\n'
    texts = [text for _, text in read(text, is_data=names_image)]
    assert texts == ['"Hello', "dear", 'world"', "", '"tar"']


def test_a_spreadsheets_line_break_in_tsv_is_still_one_cell():
    assert read('file\ttext\na.png\t"one\ntwo"\n') == [("a.png", "one\ntwo")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a.png,12,50\nb.png,Total\nc.png,Smith, John\n", "line 2: 3 cells expected, 2 found. Put"),
        ("b.png,Total\na.png,12,50\n", "line 2: 2 cells expected, 3 found. Put"),
        ("a.png,12,50\nc.png,Smith, John\n", "line 1: the last comma may be part of the text"),
        ("a.png,1,250,000\n", "line 1: with 4 cells and no header row"),
        ("1,a.png,Total\n2,b.png,Due\n", "line 1: with 3 cells and no header row"),
        ('a.png,"Hello\nb.png,dear\nc.png,world"\n', "line 1: a cell opens with a quote"),
    ],
)
def test_a_comma_or_quote_in_the_text_never_gives_a_wrong_label(text, message):
    with pytest.raises(BadFile, match=message):
        read(text, optional={"group": []}, is_data=names_image)


def test_without_a_header_a_group_may_follow_and_the_text_may_come_first():
    options = {"optional": {"group": []}, "is_data": names_image}
    assert read("a.png,12,3\nb.png,Total,4\n", **options) == [("a.png", "12"), ("b.png", "Total")]
    assert read("Total;a.png\n", **options) == [("a.png", "Total")]


def test_every_sheet_is_read_each_under_its_own_header():
    data = workbook([["file", "text"], ["a", "1"]], [["Notes"]], [], [["Text", "File"], ["2", "b"]])
    rows = table.read(named(data), COLUMNS)
    assert [(row["file"], row["text"], row.place) for row in rows] == [
        ("a", "1", "sheet “Sheet”, row 2"),
        ("b", "2", "sheet “Sheet3”, row 2"),
    ]


def test_a_sheet_of_rows_with_no_header_is_read_or_named():
    data = workbook([["file", "text"], ["a.png", "1"]], [["b.png", "2"]])
    assert read(data, is_data=names_image) == [("a.png", "1"), ("b.png", "2")]
    with pytest.raises(BadFile, match=r"sheet “Sheet1” has no .* Give it the same header"):
        read(data)


def test_a_formulas_error_is_no_label_and_excels_escapes_are_undone():
    assert read(workbook([["file", "text"], ["a", "line_x000D_"]])) == [("a", "line")]
    with pytest.raises(BadFile, match=r"row 2: .* “text” cell into the error #N/A"):
        read(workbook([["file", "text"], ["a", "#N/A"]]))
