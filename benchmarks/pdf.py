"""Speed of `ocr-bridge pdf` beside OCRmyPDF, and how many words each PDF reader gets back.

    python -m benchmarks.pdf IMAGES... [--ocrmypdf PROGRAM] [--pdfjs node_modules/pdfjs-dist]

The images of each folder are bound into one scan. Both programs' times include their start-up.
Readers and peers that are not installed are left out.
"""

import io
import json
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import click
import pikepdf
import pypdfium2 as pdfium
from pdfminer.high_level import extract_text

from ocr_bridge.pipeline import searchable_pdf

OCR_BRIDGE = (sys.executable, "-m", "ocr_bridge.cli")
# By default it also converts to PDF/A and recompresses the images, which we do not.
OCRMYPDF_FASTEST = ("--output-type", "pdf", "--optimize", "0")
PDFJS = """
const [folder, file] = process.argv.slice(1);
const { getDocument } = await import(`${folder}/legacy/build/pdf.mjs`);
const pdf = await getDocument({ url: file, verbosity: 0 }).promise;
for (let number = 1; number <= pdf.numPages; number++) {
  const { items } = await (await pdf.getPage(number)).getTextContent();
  process.stdout.write(items.map((item) => item.str + (item.hasEOL ? "\\n" : "")).join("") + "\\f");
}
"""


def images_in(folders: Sequence[Path], limit: int) -> list[Path]:
    """The first images of each folder. A file stands for itself."""
    return [
        image
        for folder in folders
        for image in sorted([*folder.glob("*.jpg"), *folder.glob("*.png")])[:limit] or [folder]
    ]


def bind(images: Sequence[Path], scan: Path) -> None:
    singles = [pikepdf.open(io.BytesIO(searchable_pdf(image, []))) for image in images]
    bound = pikepdf.new()
    bound.pages.extend(single.pages[0] for single in singles)
    bound.save(scan)


def timed(*command: str | Path) -> tuple[float, float]:
    """Seconds on the clock and of CPU."""

    def cpu() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start, cpu_before = time.perf_counter(), cpu()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start, cpu() - cpu_before


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command).decode()


def by_pdfium(path: Path) -> str:
    return "\f".join(page.get_textpage().get_text_range() for page in pdfium.PdfDocument(path))


def readers(pdfjs: Path | None) -> dict[str, Callable[[Path], str]]:
    """Each gives a document's text with form feeds between its pages."""
    found: dict[str, Callable[[Path], str]] = {"pdfium": by_pdfium, "pdfminer": extract_text}
    if shutil.which("pdftotext"):
        found["poppler"] = lambda path: output_of("pdftotext", path, "-")
    if pdfjs:
        node = ("node", "--input-type=module", "-e", PDFJS, pdfjs.absolute())
        found["pdfjs"] = partial(output_of, *node)
    return found


def words_back(pages: Sequence[Counter[str]], text: str) -> float:
    extracted = (Counter(page.split()) for page in text.split("\f"))
    hits = sum((ours & theirs).total() for ours, theirs in zip(pages, extracted, strict=False))
    return 100 * hits / sum(page.total() for page in pages)


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--pages", default=30, help="Images to take from each folder.")
@click.option("--engine", default="native")
@click.option("--ocrmypdf", default="ocrmypdf")
@click.option("--pdfjs", type=click.Path(exists=True, path_type=Path))
def main(folders: list[Path], pages: int, engine: str, ocrmypdf: str, pdfjs: Path | None) -> None:
    images = images_in(folders, pages)
    figures: dict[str, float] = {"pages": len(images)}
    with tempfile.TemporaryDirectory() as folder:
        scan, ours, theirs = (Path(folder, f"{name}.pdf") for name in ("scan", "ours", "theirs"))
        bind(images, scan)
        runs = {"ocr_bridge": timed(*OCR_BRIDGE, "pdf", "--engine", engine, scan, ours)}
        if shutil.which(ocrmypdf):
            runs["ocrmypdf"] = timed(ocrmypdf, *OCRMYPDF_FASTEST, scan, theirs)
            figures["speedup"] = runs["ocrmypdf"][0] / runs["ocr_bridge"][0]
        for name, (seconds, cpu_seconds) in runs.items():
            figures[f"{name}_pages_per_s"] = len(images) / seconds
            figures[f"{name}_cpu_s_per_page"] = cpu_seconds / len(images)
        lines = output_of(*OCR_BRIDGE, "read", "--json", "--engine", engine, scan).splitlines()
        read = [
            Counter(part for word in json.loads(line)["words"] for part in word["text"].split())
            for line in lines
        ]
        for name, reader in readers(pdfjs).items():
            figures[f"{name}_words_percent"] = words_back(read, reader(ours))
    for name, value in figures.items():
        print(f"{name.replace('_', ' '):<30}{value:8.2f}")
    print(json.dumps({name: round(value, 2) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
