import json
import os
from pathlib import Path

import pikepdf
import pytest
from pdfminer.high_level import extract_text

from ocr_bridge.cli import main
from ocr_bridge.pipeline import journal
from tests.ocr_bridge.documents import printed, saved, scanned, write

PICTURE, _ = printed(["Total 12.50"])
PNG = saved(PICTURE, "PNG")
OTHER = saved(printed(["Invoice 48213"])[0], "PNG")


@pytest.fixture
def scans(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in/may").mkdir(parents=True)
    write(Path("in"), PNG, "a.png")
    return Path("in")


@pytest.fixture
def convert(capsys, scans):
    def convert(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(["convert", "--threads", "2", *arguments])
        out, err = capsys.readouterr()
        return ended.value.code or 0, out.splitlines(), err.splitlines()

    return convert


def test_a_tree_comes_out_in_every_format_past_a_bad_file(convert, scans):
    write(scans, PNG[:300], "broken.png")
    write(scans, b"notes", "notes.docx")
    write(scans, scanned(PICTURE, PICTURE), "may/reçu.pdf")
    status, out, err = convert(
        "in", "out", "--to", "pdf,txt,markdown,hocr", "--to", "alto,json,xlsx"
    )
    suffixes = ".pdf", ".txt", ".md", ".hocr", ".xml", ".json", ".xlsx"
    assert out == [f"out/{stem}{suffix}" for stem in ("a", "may/reçu") for suffix in suffixes]
    assert (status, err) == (
        1,
        [
            "ocr-bridge: in/broken.png: The image is damaged or incomplete.",
            "ocr-bridge: out: 2 converted, 1 failed, 1 left out as neither image nor PDF.",
        ],
    )
    assert extract_text("out/may/reçu.pdf").split() == ["Total", "12.50"] * 2
    assert Path("out/may/reçu.txt").read_text() == "Total 12.50\n\fTotal 12.50\n"
    assert json.loads(Path("out/a.json").read_text())["file"] == "a.png"


def test_a_second_run_does_only_what_is_new_changed_or_missing(convert, scans):
    for name in "b.png", "c.png":
        write(scans, PNG, name)
    convert("in", "out", "--to", "text")
    assert convert("in", "out", "--to", "text") == (0, [], ["ocr-bridge: out: 3 already done."])
    write(scans, OTHER, "b.png")
    os.utime(scans / "b.png", (1, 1))  # A copied file can be older than the result it outdates.
    write(scans, PNG, "d.png")
    Path("out/c.txt").unlink()
    with Path("out", journal.NAME).open("a") as killed:
        killed.write('{"output": "d.t')
    assert convert("in", "out", "--to", "text")[:2] == (0, ["out/b.txt", "out/c.txt", "out/d.txt"])
    assert Path("out/b.txt").read_text() == "Invoice 48213\n"
    assert convert("in", "out", "--to", "text")[1] == []


def test_files_of_other_people_stay_unless_told(convert, scans):
    write(scans, PNG, "b.png")
    Path("out").mkdir()
    write(Path("out"), b"Labels", "a.txt")
    assert convert("in", "out", "--to", "text")[:2] == (1, ["out/b.txt"])
    write(Path("out"), b"Proofread", "b.txt")
    write(scans, OTHER, "b.png")
    status, out, (first, second, _) = convert("in", "out", "--to", "text")
    assert (status, out, Path("out/b.txt").read_text()) == (1, [], "Proofread")
    assert "not made by this command" in first
    assert "has been changed" in second
    assert convert("in", "out", "--to", "text", "--overwrite")[:2] == (
        0,
        ["out/a.txt", "out/b.txt"],
    )


def test_another_trees_results_are_not_replaced(convert, scans):
    write(scans, OTHER, "may/a.png")
    convert("in/may", "out", "--to", "text")
    assert "was made from" in convert("in", "out", "--to", "text")[2][0]
    assert Path("out/a.txt").read_text() == "Invoice 48213\n"


def test_an_input_is_never_overwritten_and_a_result_is_never_an_input(convert, scans):
    original = write(scans, scan := scanned(PICTURE), "b.pdf")
    for _ in range(2):
        status, out, (refusal, _) = convert("in", "in", "--overwrite")
        assert (status, out, original.read_bytes()) == (1, ["in/a.pdf"], scan)
        assert "is an input" in refusal


def test_results_below_the_input_folder_are_not_read(convert, scans):
    write(scans, PNG, "a.jpg")
    assert convert("in", "in/done")[1] == ["in/done/a.jpg.pdf", "in/done/a.png.pdf"]
    assert convert("in", "in/done")[:2] == (0, [])


def test_pdfa_is_written_where_it_can_be_and_a_plain_run_fills_in_the_rest(convert, scans):
    write(scans, scanned(PICTURE, text=b"BT /F 9 Tf 280 10 Td (Stamp) Tj ET"), "b.pdf")
    status, out, (reason, _) = convert("in", "out", "--pdfa")
    assert (status, out) == (1, ["out/a.pdf"])
    assert "not embedded" in reason
    assert sorted(path.name for path in Path("out").iterdir()) == [journal.NAME, "a.pdf"]
    assert convert("in", "out")[:2] == (0, ["out/b.pdf"])
    with pikepdf.open("out/a.pdf") as document:
        assert document.open_metadata().pdfa_status == "2B"


def test_two_runs_do_not_share_a_folder(convert):
    Path("out").mkdir()
    with journal.Journal(Path("out")):
        assert convert("in", "out") == (
            1,
            [],
            ["ocr-bridge: Another conversion is writing to out."],
        )


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["in/may", "out"], "no images or PDFs"),
        (["in", "in/a.png"], "is a file"),
        (["in", "out", "--to", "docx"], "not one of"),
        (["in", "out", "--to", "text", "--pdfa"], "needs pdf"),
    ],
)
def test_a_mistake_is_one_line(convert, arguments, reason):
    status, out, (line,) = convert(*arguments)
    assert (bool(status), out) == (True, [])
    assert reason in line
