import json
import subprocess
import sys
from dataclasses import replace

import pytest
from pdfminer.high_level import extract_text

from ocr_bridge.cli import main
from ocr_bridge.formats.geometry import scaled
from ocr_bridge.outputs import alto
from ocr_bridge.page import Page
from tests.ocr_bridge.documents import LINES, printed, saved, scanned, write
from tests.ocr_bridge.pdf.signing import signed

PICTURE, PAGE = printed()
PNG = saved(PICTURE, "PNG")


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(list(arguments))
        out, err = capsys.readouterr()
        return ended.value.code or 0, out.splitlines(), err.splitlines()

    return run


def crop_of(word):
    left, top, right, bottom = word.box
    return saved(PICTURE.crop((left - 4, top - 4, right + 4, bottom + 4)), "PNG")


def test_read_prints_the_text(run, tmp_path):
    write(tmp_path, PNG, "a.png")
    assert run("read", "a.png") == (0, list(LINES), [])


def test_read_keeps_order_on_many_cores_and_goes_past_a_bad_file(run, tmp_path):
    texts = [f"Page {number}" for number in range(11, 20)]
    write(tmp_path, scanned(*(printed([text])[0] for text in texts)), "long.pdf")
    write(tmp_path, PNG[:900], "broken.png")
    write(tmp_path, PNG, "reçu.png")
    status, out, err = run("read", "--json", "--threads", "3", "long.pdf", "broken.png", "reçu.png")
    *pages, last = map(json.loads, out)
    assert [" ".join(word["text"] for word in page["words"]) for page in pages] == texts
    assert [page["page"] for page in pages] == list(range(1, 10))
    first_word = last.pop("words")[0]
    assert last == {"file": "reçu.png", "page": 1, "width": 640, "height": 400, "rotation": 0}
    assert first_word["box"] == pytest.approx(PAGE.words[0].box, abs=8)
    assert 0.5 < first_word["confidence"] < 1
    assert (status, err) == (1, ["ocr-bridge: broken.png: The image is damaged or incomplete."])


def test_a_folder_stands_for_the_images_below_it(run, tmp_path):
    (tmp_path / "scans/may").mkdir(parents=True)
    for name in "may/b.JPG", "a.png", "._a.png", "notes.txt":
        write(tmp_path / "scans", saved(PICTURE.convert("RGB"), "JPEG"), name)
    status, out, _ = run("read", "--json", "scans")
    assert status == 0
    assert [json.loads(line)["file"] for line in out] == ["scans/a.png", "scans/may/b.JPG"]


def test_recognize_prints_a_line_for_each_good_crop(run, tmp_path):
    write(tmp_path, crop_of(PAGE.words[0]), "a.png")
    write(tmp_path, b"text", "b.png")
    write(tmp_path, crop_of(PAGE.words[5]), "c.png")
    status, out, err = run("recognize", "a.png", "b.png", "c.png")
    assert [line.split("\t")[:2] for line in out] == [["a.png", "Corner"], ["c.png", "48213"]]
    assert (status, len(err)) == (1, 1)
    assert "b.png" in err[0]


def test_fields_prints_a_line_for_each_file(run, tmp_path):
    write(tmp_path, PNG, "a.png")
    _, (line,), _ = run("fields", "a.png")
    found = json.loads(line)
    assert found.pop("details")["total"]["box"] == pytest.approx(PAGE.words[-1].box, abs=8)
    assert found == {
        "file": "a.png",
        "vendor": "Corner Bakery Ltd",
        "date": "2026-03-25",
        "total": "12.50",
        "number": "48213",
    }


def test_pdf_twice_holds_each_word_once(run, tmp_path):
    write(tmp_path, PNG, "a.png")
    assert run("pdf", "a.png", "once.pdf") == run("pdf", "once.pdf", "twice.pdf") == (0, [], [])
    assert extract_text(tmp_path / "twice.pdf").split() == PAGE.text.split()


def test_pdf_replaces_its_own_output_but_another_pdf_only_when_told(run, tmp_path):
    write(tmp_path, PNG, "a.png")
    other = write(tmp_path, scan := scanned(PICTURE), "b.pdf")
    status, _, (line,) = run("pdf", "a.png", "b.pdf")
    assert (status, other.read_bytes()) == (1, scan)
    assert "--overwrite" in line
    other.chmod(0o600)
    assert (
        run("pdf", "a.png", "b.pdf", "--overwrite") == run("pdf", "a.png", "b.pdf") == (0, [], [])
    )
    assert other.stat().st_mode & 0o777 == 0o600


def test_pdf_copies_a_file_that_has_its_text_and_says_so(run, tmp_path):
    typed = scanned(printed([])[0], text=b"BT /F 15 Tf 20 150 Td (Signed and typed words) Tj ET")
    source = write(tmp_path, signed(typed), "signed.pdf")
    for _ in range(2):
        status, _, (kept,) = run("pdf", "signed.pdf", "out.pdf")
        assert (status, (tmp_path / "out.pdf").read_bytes()) == (0, source.read_bytes())
        assert "already on page 1" in kept


def test_pdf_reports_a_signature_that_the_copy_lacks(run, tmp_path):
    write(tmp_path, signed(scanned(PICTURE)), "signed.pdf")
    status, _, (note,) = run("pdf", "signed.pdf", "out.pdf", "--pdfa")
    assert status == 0
    assert "signature" in note


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["pdf", "old.pdf", "old.pdf"], "overwrite the original"),
        (["pdf", "old.pdf", "a.png"], "is not a PDF"),
        (["pdf", "a.png", "nowhere/out.pdf"], "does not exist"),
        (["pdf", "missing.png", "old.pdf"], "No such file"),
        (["read"], "Missing argument"),
        (["read", "--engine", "other", "a.png"], "not one of"),
        (["evaluate", "."], "no labelled pages or crops"),
    ],
)
def test_a_failure_is_one_line_and_changes_no_file(run, tmp_path, arguments, reason):
    before = {
        write(tmp_path, data, name): data
        for name, data in {"a.png": PNG, "old.pdf": b"old"}.items()
    }
    status, out, (line,) = run(*arguments)
    assert status
    assert not out
    assert reason in line
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_evaluate_scores_pages_even_when_they_lie_sideways(run, tmp_path):
    write(tmp_path, saved(PICTURE.rotate(90, expand=True), "PNG"), "a.png")
    rows = ([f"{y},{640 - x}" for x, y in word.quad] + [word.text] for word in PAGE.words)
    (tmp_path / "a.txt").write_text("\n".join(map(",".join, rows)))
    status, (line,), _ = run("evaluate", ".", "--json")
    assert status == 0
    assert json.loads(line).items() >= {"pages": 1, "accuracy": 100, "f1": 100, "cer": 0}.items()


def test_evaluate_scales_labels_to_their_page_and_goes_past_a_damaged_one(run, tmp_path):
    write(tmp_path, PNG, "a.png")
    write(tmp_path, PNG[:900], "b.png")
    doubled = tuple(replace(word, quad=scaled(word.quad, 2, 2)) for word in PAGE.words)
    for name in "ab":
        write(tmp_path, alto.dumps([Page(1280, 800, doubled)], f"{name}.png"), f"{name}.xml")
    status, (line,), (error,) = run("evaluate", ".", "--json")
    assert (status, error) == (1, "ocr-bridge: b.png: The image is damaged or incomplete.")
    assert json.loads(line).items() >= {"pages": 2, "unreadable": 1, "accuracy": 50}.items()


def test_evaluate_counts_an_unreadable_crop_as_wrong(run, tmp_path):
    write(tmp_path, crop_of(PAGE.words[0]), "a.png")
    write(tmp_path, PNG[:50], "b.png")
    (tmp_path / "labels.tsv").write_text("a.png\tCorner\nb.png\tBakery\n")
    status, out, err = run("evaluate", ".")
    assert (status, len(err)) == (1, 1)
    assert out[1].split() == ["Accuracy", "50.00%"]


def test_the_command_itself_loads_nothing_heavy():
    check = "import sys, ocr_bridge.cli.reading, ocr_bridge.cli.searchable; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", check], text=True).split()
    assert not {"numpy", "torch", "django"} & set(loaded)
