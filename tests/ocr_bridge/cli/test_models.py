import gzip
import json
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from ocr_bridge.cli.models import sheet
from ocr_bridge.engines.native import NativeEngine
from ocr_bridge.model_folder import FILES
from ocr_bridge.synth.fonts import ASSETS
from tests.ocr_bridge.printing import crop_of, printed


def test_rebuild_trains_from_nothing_and_writes_a_model_that_loads(tmp_path):
    (receipts := tmp_path / "receipts").mkdir()
    for name in "ab":
        Image.fromarray(printed(["Total 12.50"])).save(receipts / f"{name}.png")
        (receipts / f"{name}.txt").write_text("28,28,150,28,150,58,28,58,TOTAL 12.50\n")
    word = {"text": "l", "strokes": [[[0, 0], [3, 90]]]}
    lines = (json.dumps(word | {"source": writer}) for writer in "ab")
    (tmp_path / "ink.gz").write_bytes(gzip.compress("\n".join(lines).encode()))
    options = {
        "out": tmp_path / "model",
        "work": tmp_path / "work",
        "fonts": ASSETS,
        "receipts": receipts,
        "typescripts": receipts,
        "ink": tmp_path / "ink.gz",
        "minutes": 0.001,
        "multilingual-minutes": 0.001,
    }
    arguments = [f"--{name}={value}" for name, value in options.items()]
    # In a process of its own, because it forks.
    done = subprocess.run(
        [sys.executable, "-m", "ocr_bridge.cli", "rebuild", *arguments],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "strips drawn" in done.stderr
    assert "step 1: multilingual" in done.stderr
    assert {path.name for path in (tmp_path / "model").iterdir()} == set(FILES)
    assert len(NativeEngine(tmp_path / "model").recognize([crop_of("Total")])) == 1


@pytest.mark.parametrize("kind", ["samples", "pages", "fonts"])
def test_a_contact_sheet_is_drawn(tmp_path, kind):
    CliRunner().invoke(
        sheet, [kind, str(tmp_path / "sheet.png"), "--count=3"], catch_exceptions=False
    )
    assert len(Image.open(tmp_path / "sheet.png").getcolors()) > 20


def test_the_sheet_of_errors_shows_only_what_was_misread(tmp_path):
    for word in ("Invoice", "Payment"):
        Image.fromarray(crop_of(word)).save(tmp_path / f"{word}.png")
    (tmp_path / "labels.tsv").write_text("Invoice.png\tInvoice\nPayment.png\tPavement\n")
    out = tmp_path / "errors.png"
    CliRunner().invoke(sheet, ["errors", str(out), f"--data={tmp_path}"], catch_exceptions=False)
    text = NativeEngine().read(np.array(Image.open(out))).text
    assert "Pavement" in text
    assert "Invoice" not in text
