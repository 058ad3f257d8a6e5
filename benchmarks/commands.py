"""How long each `ocr-bridge` command takes, start-up included, as its input grows tenfold.

python -m benchmarks.commands FOLDER_OF_100_PAGES FOLDER_OF_CROPS
"""

import json
import tempfile
from pathlib import Path

import click
from PIL import Image

from benchmarks.pdf import OCR_BRIDGE, bind, images_in, timed

PHOTO_SIZE = 3000, 4000


@click.command(help=__doc__)
@click.argument("pages", type=click.Path(exists=True, path_type=Path))
@click.argument("crops", type=click.Path(exists=True, path_type=Path))
def main(pages: Path, crops: Path) -> None:
    images, words = images_in([pages], 100), images_in([crops], 4000)
    seconds = {}
    with tempfile.TemporaryDirectory() as folder:
        photo, out = Path(folder, "photo.jpg"), Path(folder, "out.pdf")
        Image.open(images[0]).convert("RGB").resize(PHOTO_SIZE).save(photo, quality=92)
        runs: dict[str, list[str | Path]] = {"read_photo": ["read", photo]}
        runs["pdf_photo"] = ["pdf", photo, out]
        for some in images[:1], images[:10], images:
            bind(some, scan := Path(folder, f"{len(some)}.pdf"))
            runs[f"read_{len(some)}"] = ["read", scan]
            runs[f"pdf_{len(some)}"] = ["pdf", scan, out]
            runs[f"fields_{len(some)}"] = ["fields", *some]
        for some in words[:1], words[:400], words:
            runs[f"recognize_{len(some)}"] = ["recognize", *some]
        print(f"{'':<16}{'seconds':>10}{'of CPU':>10}")
        for name, arguments in sorted(runs.items()):
            clock, cpu = timed(*OCR_BRIDGE, *arguments)
            seconds[name] = round(clock, 2)
            print(f"{name.replace('_', ' '):<16}{clock:10.2f}{cpu:10.2f}")
    print(json.dumps(seconds))


if __name__ == "__main__":
    main()
