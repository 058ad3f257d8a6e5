"""How much the screening for outside crowds loses by working on the model's readings.

    python -m benchmarks.screening PAGES

PAGES is a folder of upright, labelled pages. The details are those that the same screening finds in
the labels, so this measures the harm of misreading, not whether the shapes are the right ones.
"""

import json
import subprocess
import sys
from collections import Counter
from itertools import groupby
from pathlib import Path

import click

from dropturk.jobs.sensitive import Detail, details_in
from ocr_bridge.page import Box, Word, quad_of

IMAGES = (".jpg", ".png")


def labelled(image: Path) -> list[Word]:
    """The boxes of an ICDAR text file: eight coordinates, then the text."""
    rows = [line.split(",", 8) for line in image.with_suffix(".txt").read_text().splitlines()]
    corners = [(list(map(int, row[:8])), row[8]) for row in rows if len(row) == 9]
    return [Word(text, quad_of(*at[:2], *at[4:6])) for at, text in corners]


def in_lines(words: list[Word]) -> list[list[str]]:
    """A new line begins where a word lies under the one before it."""
    line, numbered = 0, []
    for before, word in zip([*words[:1], *words], words, strict=False):
        line += not before.box[1] <= (word.box[1] + word.box[3]) / 2 <= before.box[3]
        numbered.append((line, word.text))
    return [[text for _, text in group] for _, group in groupby(numbered, lambda pair: pair[0])]


def lies_in(inner: Box, outer: Box) -> bool:
    x, y = (inner[0] + inner[2]) / 2, (inner[1] + inner[3]) / 2
    return outer[0] <= x <= outer[2] and outer[1] <= y <= outer[3]


@click.command(help=__doc__)
@click.argument("pages", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(pages: Path) -> None:
    images = sorted(path for path in pages.iterdir() if path.suffix in IMAGES)
    command = [sys.executable, "-m", "ocr_bridge.cli", "read", "--json", *map(str, images)]
    output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    present: Counter[Detail] = Counter()
    caught: Counter[Detail] = Counter()
    words = held = 0
    for image, page in zip(images, map(json.loads, output.splitlines()), strict=True):
        read = [Word(word["text"], quad_of(*word["box"])) for word in page["words"]]
        boxes = [read[at].box for at in details_in(in_lines(read))]
        words, held = words + len(read), held + len(boxes)
        truth = labelled(image)
        for at, detail in details_in(in_lines(truth)).items():
            present[detail] += 1
            caught[detail] += any(lies_in(box, truth[at].box) for box in boxes)
    for detail, count in present.most_common():
        print(f"{detail.label:<16}{caught[detail]:>4} of {count} labelled boxes have a held word")
    print(f"{held:,} of {words:,} words are held")
    totals = {"caught": caught.total(), "present": present.total(), "held": held, "words": words}
    print(json.dumps({"pages": len(images)} | totals))


if __name__ == "__main__":
    main()
