"""`rebuild` and `sheet`."""

import logging
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any

import click

from ocr_bridge.errors import BadFile, OcrError
from ocr_bridge.train.finetune import require_packages

if TYPE_CHECKING:
    from ocr_bridge.imaging import Pixels

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
MINUTES = click.FloatRange(0, 100_000)
NEW_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.option("--out", required=True, type=NEW_FOLDER, metavar="DIR", help="The model's folder.")
@click.option("--receipts", type=FOLDER, metavar="DIR", help="SROIE's labelled training pages.")
@click.option("--typescripts", type=FOLDER, metavar="DIR", help="EHRI's labelled training pages.")
@click.option("--ink", type=FILE, help="UNIPEN's words, as gzipped JSON lines.")
@click.option("--fonts", type=FOLDER, metavar="DIR", help="[default: download the model's own]")
@click.option(
    "--work",
    type=NEW_FOLDER,
    default="build/model",
    show_default=True,
    metavar="DIR",
    help="Where fonts and checkpoints are kept.",
)
@click.option(
    "--minutes",
    type=MINUTES,
    default=40.0,
    show_default=True,
    help="For the detector and the Western recogniser, which need a GPU.",
)
@click.option("--keep-western", is_flag=True, help="Take those two from the bundled model.")
@click.option(
    "--multilingual-minutes",
    type=MINUTES,
    default=180.0,
    show_default=True,
    help="For the multilingual recogniser, on the processor.",
)
@click.option("--seed", type=int, default=0, metavar="N")
def rebuild(out: Path, fonts: Path | None, work: Path, **options: Any) -> None:
    """Train the bundled model from nothing.

    It carries on from the checkpoints in the work folder. A stage that is given 0 minutes only
    exports its checkpoints.
    """
    require_packages()
    if out.exists() and any(out.iterdir()):
        raise OcrError(f"{out} is not empty. Choose a new folder, so that nothing is overwritten.")

    from ocr_bridge.train.pretrain import font_packages, recipe

    progress = logging.getLogger("ocr_bridge.train")
    progress.setLevel(logging.INFO)
    progress.addHandler(logging.StreamHandler())
    fonts = fonts or work / "fonts"
    if not fonts.exists():
        font_packages.fetch_fonts(fonts)
    recipe.rebuild(recipe.Recipe(work, fonts, **options), out)
    click.echo(f"Use the model with --model {out}")


@click.command()
@click.argument("kind", type=click.Choice(["samples", "pages", "fonts", "errors"]))
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--data", type=click.Path(exists=True, path_type=Path), help="Labels, for errors.")
@click.option("--model", type=FOLDER, metavar="DIR", help="For errors. [default: bundled]")
@click.option("--fonts", type=FOLDER, metavar="DIR", help="Fonts besides the bundled ones.")
@click.option("--count", "most", type=click.IntRange(1, 2000), metavar="N", help="How many.")
@click.option("--seed", type=int, default=0, metavar="N")
def sheet(
    kind: str,
    out: Path,
    data: Path | None,
    model: Path | None,
    fonts: Path | None,
    most: int | None,
    seed: int,
) -> None:
    """Draw a contact sheet, as a PNG, of synthetic data, fonts or a model's worst errors."""
    from ocr_bridge.synth import FontLibrary, make_page
    from ocr_bridge.synth.contact_sheet import contact_sheet, specimen
    from ocr_bridge.synth.fonts import font_files, load_font
    from ocr_bridge.train.crops import synthetic_crops

    rng = Random(seed)
    library = FontLibrary(
        f for path in (font_files(fonts) if fonts else ()) for f in load_font(path)
    )
    pages = (make_page(rng, library) for _ in count())
    if kind == "errors":
        if not data:
            raise click.UsageError("Give the labelled pages or crops with --data.")
        items, height, usual = _worst_errors(data, model), 32, 150
    elif kind == "fonts":
        items, height, usual = ((specimen(font), font.name) for font in library.fonts), 32, 2000
    elif kind == "pages":
        items, height, usual = ((grey, "") for grey, _ in pages), 450, 9
    else:
        items = (s for page in pages for s in synthetic_crops(rng, *page) if rng.random() < 0.05)
        height, usual = 32, 120
    contact_sheet(islice(items, most or usual), height).save(out, "PNG")
    click.echo(out)


def _worst_errors(data: Path, model: Path | None) -> Iterator[tuple["Pixels", str]]:
    """Misread crops over their label and the reading, the most confident first."""
    from ocr_bridge import engines, formats
    from ocr_bridge.imaging import cut, decode, decolorize

    def grey(path: Path) -> "Pixels":
        try:
            return decolorize(decode(path.read_bytes()))
        except BadFile as error:
            raise BadFile(f"{path}: {error}") from error

    labels = formats.load(data)
    samples = [(grey(crop.image), crop.text) for crop in labels.crops]
    for page in labels.pages:
        image = grey(page.image)
        samples += [(cut(image, word.quad, 0.1), word.text) for word in page.words]
    readings = engines.load("native", model).recognize([crop for crop, _ in samples])
    ranked = sorted(zip(samples, readings, strict=True), key=lambda pair: -pair[1].confidence)
    for (crop, text), reading in ranked:
        if reading.text != text:
            yield crop, f"{text}\n{reading.text} ({reading.confidence:.2f})"


COMMANDS = [rebuild, sheet]
