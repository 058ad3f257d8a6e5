"""Run by another program's Python: prints as JSON what that program reads from an export.

    python inside.py FUNCTION PATH...

It imports nothing of ours, and each function imports only its own program.
"""

import json
import sys
import unicodedata
from pathlib import Path
from typing import Any


def kraken_pages(*files: str) -> dict[str, Any]:
    """By image name: the regions and the lines in reading order, and the shapes of the lines."""
    from kraken.lib.xml import XMLPage

    def type_of(part: Any) -> str | None:
        return (part.tags or {}).get("type", [{}])[0].get("type")

    def is_region(key: str) -> bool:
        """eScriptorium's holder for lines outside any region needs an outline only in PAGE."""
        return not key.startswith("eSc_dummyblock_")

    pages = {}
    for file in files:
        # Read as baselines, it leaves out any line that has none. Read as boxes, it has them all.
        page, lines = XMLPage(file), XMLPage(file, linetype="bbox").get_sorted_lines()
        regions = [each for each in page.get_sorted_regions() if is_region(each.id)]
        pages[Path(page.imagename).name] = {
            "regions": [[each.id, type_of(each), each.boundary] for each in regions],
            "lines": [
                [line.id, type_of(line), [*filter(is_region, line.regions)], _as_stored(line.text)]
                for line in lines
            ],
            "shapes": {key: [line.boundary, line.baseline] for key, line in page.lines.items()},
        }
    return pages


def _as_stored(text: str) -> str:
    """A transcription is kept as NFC, with single spaces."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def kraken_training(*files: str) -> list[str]:
    """The ground truth of each line that it would train on, once it has cut out that line."""
    from kraken.lib.dataset import PolygonGTDataset
    from kraken.lib.segmentation import extract_polygons
    from kraken.lib.xml import XMLPage
    from PIL import Image

    lines = PolygonGTDataset()
    for file in files:
        page = XMLPage(file).to_container()
        assert all(image.width for image, _ in extract_polygons(Image.open(page.imagename), page))
        lines.add(page=page)
    return list(lines._gt)


def kraken_pairs(folder: str) -> list[str]:
    from kraken.lib.util import parse_gt_path

    return [parse_gt_path(image).text for image in Path(folder).glob("*/*.png")]


def doctr_words(folder: str) -> list[str]:
    from doctr.datasets import RecognitionDataset

    splits = Path(folder).glob("*/labels.json")
    sets = [RecognitionDataset(str(each.with_name("images")), str(each)) for each in splits]
    return [_target(words[index]) for words in sets for index in range(len(words))]


def doctr_boxes(folder: str) -> int:
    from doctr.datasets import DetectionDataset

    splits = Path(folder).rglob("labels.json")
    sets = [DetectionDataset(str(each.with_name("images")), str(each)) for each in splits]
    targets = [_target(pages[index]) for pages in sets for index in range(len(pages))]
    return sum(len(boxes) for target in targets for boxes in target.values())


def _target(sample: Any) -> Any:
    return sample.target if hasattr(sample, "target") else sample[1]


def datasets_words(folder: str) -> list[str]:
    from datasets import load_dataset

    splits = load_dataset(folder, cache_dir=f"{folder}-cache").values()
    return [row["text"] for split in splits for row in split if row["image"].width]


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
