import io

import openpyxl
import pytest

from ocr_bridge.errors import BadFile
from ocr_bridge.formats import readers
from ocr_bridge.pipeline.labels import label_reader, read_table
from tests.ocr_bridge.documents import write

FILES = {
    "gt_a.txt": "1,1,9,1,9,5,1,5,Total\n1,6,9,6,9,9,1,9,###",
    "labels.csv": "file;text;flag\nscans/é.png;0012;\nb.png;;unreadable",
    "a.gt.txt": "",
    "a.xml": '<alto><Layout><Page WIDTH="9" HEIGHT="5"/></Layout></alto>',
}


@pytest.mark.parametrize("name", FILES)
def test_labels_come_out_of_the_jail_as_they_are_read_outside(tmp_path, name):
    data = FILES[name].encode()
    with label_reader() as read:
        assert read(write(tmp_path, data), name) == readers.read(write(tmp_path, data, name))


def test_a_file_that_holds_no_labels_fails_alone(tmp_path):
    path = write(tmp_path, b"word")
    with label_reader() as read:
        with pytest.raises(BadFile, match="not in a known format"):
            read(path, "notes.md")
        assert read(path, "a.gt.txt").crops[0].text == "word"


def test_a_workbook_without_a_header_is_read_if_its_first_cell_fits():
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["manager@example.com", "Manager"])
    book.save(data)
    (row,) = read_table(data.getvalue(), "a.xlsx", {"email": []}, {"name": []}, r"\S+@\S+")
    assert (row.line, row["email"], row["name"]) == (1, "manager@example.com", "Manager")
