"""A model folder of the released version still reads, and can be trained on from."""

import subprocess
import sys

from PIL import Image, ImageDraw


def ocr_bridge(*arguments):
    command = [sys.executable, "-m", "ocr_bridge.cli", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def bars(path, count, width=16):
    """The released model was set by hand to write a Ж for each bar."""
    image = Image.new("L", (width * (2 * count + 1), 32), 255)
    for left in range(width, image.width, 2 * width):
        ImageDraw.Draw(image).rectangle((left, 0, left + width - 1, 31), 0)
    image.save(path)
    return path


def texts(output):
    return [line.split("\t")[1] for line in output.splitlines()]


def test_it_reads_as_it_did(released, tmp_path):
    crops = [bars(tmp_path / f"{count}.png", count) for count in (2, 3)]
    assert texts(ocr_bridge("recognize", *crops, "--model", released / "model")) == ["ЖЖ", "ЖЖЖ"]
    assert ocr_bridge("read", crops[0], "--model", released / "model").strip() == ""


def test_training_starts_from_its_weights(released, tmp_path):
    data = tmp_path / "data"
    data.mkdir()
    crops = {bars(data / f"{n}.png", 2 + n % 3, 14 + n): "Ж" * (2 + n % 3) for n in range(20)}
    table = "".join(f"{path.name}\t{text}\n" for path, text in crops.items())
    (data / "labels.tsv").write_text(table)

    tuned = tmp_path / "tuned"
    ocr_bridge("train", data, "--out", tuned, "--model", released / "model", "--steps", 1)

    assert texts(ocr_bridge("recognize", data / "1.png", "--model", tuned)) == ["ЖЖЖ"]
