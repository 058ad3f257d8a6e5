"""Speed of `ocr-bridge convert` on a folder of one-page PDFs, beside OCRmyPDF.

    python -m benchmarks.folder IMAGES... [--pages 10] [--ocrmypdf PROGRAM]

OCRmyPDF takes one file at a time, so it gets a process for each core with `--jobs 1`. It is
spared its PDF/A and optimising steps. Start-up is included.
"""

import json
import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click

from benchmarks.pdf import OCR_BRIDGE, images_in, timed
from ocr_bridge.pipeline import searchable_pdf
from ocr_bridge.pipeline.batch import usable_cores
from ocr_bridge.pipeline.conversion import SUFFIXES

OCRMYPDF_OPTIONS = ("--jobs", "1", "--output-type", "pdf", "--optimize", "0")


def seconds_of_ocrmypdf(program: str, source: Path, target: Path) -> float:
    def convert(scan: Path) -> None:
        timed(program, *OCRMYPDF_OPTIONS, scan, target / scan.name)

    target.mkdir()
    start = time.perf_counter()
    with ThreadPoolExecutor(usable_cores()) as pool:
        list(pool.map(convert, source.iterdir()))
    return time.perf_counter() - start


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--pages", default=10, help="Images to take from each folder.")
@click.option("--ocrmypdf", default="ocrmypdf")
def main(folders: list[Path], pages: int, ocrmypdf: str) -> None:
    images = images_in(folders, pages)
    with tempfile.TemporaryDirectory() as folder:
        (source := Path(folder, "in")).mkdir()
        for number, image in enumerate(images):
            (source / f"{number}.pdf").write_bytes(searchable_pdf(image, []))
        runs = {"pdf": [], "pdfa": ["--pdfa"], "all_formats": ["--to", ",".join(SUFFIXES)]}
        seconds = {
            name: timed(*OCR_BRIDGE, "convert", source, Path(folder, name), *options)[0]
            for name, options in runs.items()
        }
        if shutil.which(ocrmypdf):
            seconds["ocrmypdf"] = seconds_of_ocrmypdf(ocrmypdf, source, Path(folder, "theirs"))
        again = timed(*OCR_BRIDGE, "convert", source, Path(folder, "pdf"))[0]
    figures = {f"{name}_files_per_s": len(images) / taken for name, taken in seconds.items()}
    figures |= {"files": len(images), "second_run_s": again}
    for name, value in figures.items():
        print(f"{name.replace('_', ' '):<30}{value:8.2f}")
    print(json.dumps({name: round(value, 2) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
