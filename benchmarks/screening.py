"""How much the screening for outside crowds loses by working on the model's readings.

    python -m benchmarks.screening PAGES [--fields FILE]

PAGES is a folder of upright, labelled pages. The details are those that the same screening finds in
the labels, so this measures the harm of misreading, not whether the shapes are the right ones.
FILE gives each page's `address` by its name, in JSON, and does test the shapes of addresses.
"""

import json
import subprocess
import sys
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import groupby
from pathlib import Path
from statistics import mean

import click
from rapidfuzz import fuzz

from dropturk.quality.sensitive import Detail, details_in
from ocr_bridge import formats
from ocr_bridge.page import Box, Word, quad_of


def in_lines(words: Sequence[Word]) -> list[list[str]]:
    """A new line begins where a word lies under the one before it."""
    line, numbered = 0, []
    for before, word in zip([*words[:1], *words], words, strict=False):
        line += not before.box[1] <= (word.box[1] + word.box[3]) / 2 <= before.box[3]
        numbered.append((line, word.text))
    return [[text for _, text in group] for _, group in groupby(numbered, lambda pair: pair[0])]


def lies_in(inner: Box, outer: Box) -> bool:
    x, y = (inner[0] + inner[2]) / 2, (inner[1] + inner[3]) / 2
    return outer[0] <= x <= outer[2] and outer[1] <= y <= outer[3]


def share_held(address: str, read: list[Word], held: Collection[int]) -> float:
    """Of the words that were read where the address best matches the page."""
    text = " ".join(word.text for word in read).upper()
    match = fuzz.partial_ratio_alignment(address.upper(), text)
    assert match
    first, last = (text.count(" ", 0, at) for at in (match.dest_start + 1, match.dest_end - 1))
    return mean(at in held for at in range(first, last + 1))


@click.command(help=__doc__)
@click.argument("pages", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--fields", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(pages: Path, fields: Path | None) -> None:
    labelled = formats.load(pages).pages
    known = json.loads(fields.read_text()) if fields else {}
    images = [str(page.image) for page in labelled]
    command = [sys.executable, "-m", "ocr_bridge.cli", "read", "--json", *images]
    output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    present: Counter[Detail] = Counter()
    caught: Counter[Detail] = Counter()
    held: Counter[Detail] = Counter()
    words, addresses = 0, []
    for page, reading in zip(labelled, map(json.loads, output.splitlines()), strict=True):
        read = [Word(word["text"], quad_of(*word["box"])) for word in reading["words"]]
        found = details_in(in_lines(read))
        words += len(read)
        held.update(found.values())
        for at, detail in details_in(in_lines(page.words)).items():
            present[detail] += 1
            caught[detail] += any(lies_in(read[n].box, page.words[at].box) for n in found)
        if address := known.get(page.image.name, {}).get("address"):
            addresses.append(share_held(address, read, found))
    print(f"{'':<16}{'Labelled boxes':>16}{'With a held word':>18}{'Words held':>12}")
    for detail in present | held:
        print(f"{detail.label:<16}{present[detail]:>16}{caught[detail]:>18}{held[detail]:>12}")
    print(f"{held.total():,} of {words:,} words are held")
    totals = {"caught": caught.total(), "present": present.total(), "held": held.total()}
    if addresses:
        touched, share = sum(map(bool, addresses)), mean(addresses)
        print(f"{touched} of {len(addresses)} addresses have a held word; {share:.0%} of the words")
        totals |= {"addresses": len(addresses), "addresses_caught": touched}
    print(json.dumps({"pages": len(labelled), "words": words} | totals))


if __name__ == "__main__":
    main()
