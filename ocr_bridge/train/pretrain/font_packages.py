"""Downloads the bundled model's training fonts, without installing them."""

import gzip
import re
import shutil
import subprocess
import tempfile
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from ocr_bridge.errors import NotInstalled, OcrError
from ocr_bridge.synth.fonts import SUFFIXES


@cache
def _listed() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def is_held_out(font: Path) -> bool:
    """Whether it is kept out of training, to measure each language on."""
    return bool(re.match(_listed()["held_out"]["names"], font.name))


def fetch_fonts(folder: Path) -> None:
    if not all(map(shutil.which, ("apt-get", "dpkg", "npm"))):
        raise NotInstalled("Fetching fonts needs apt-get and npm. Or give a folder with --fonts.")
    listed = _listed()
    with tempfile.TemporaryDirectory() as name:
        scratch, fonts = Path(name), Path(name, "fonts")
        fonts.mkdir()
        run_tool(scratch, "apt-get", "download", *listed["debian"].split())
        for group in ("fontsource", "handwriting"):
            (scratch / group).mkdir()
            run_tool(
                scratch / group, "npm", "pack", *(f"@fontsource/{n}" for n in listed[group].split())
            )
        for archive in sorted([*scratch.glob("*.deb"), *scratch.glob("*/*.tgz")]):
            (unpacked := archive.with_suffix(".unpacked")).mkdir()
            if archive.suffix == ".deb":
                package = archive.name.partition("_")[0]
                run_tool(scratch, "dpkg", "--extract", str(archive), str(unpacked))
            else:
                package = archive.parent.name
                run_tool(scratch, "tar", "-xf", str(archive), "-C", str(unpacked))
            for file in unpacked.rglob("*"):
                wanted = re.search(listed["only"].get(package, ""), file.name)
                if wanted and not re.search(listed["unfit"]["names"], file.name, re.IGNORECASE):
                    _keep_if_font(file, fonts, "hand-" if package == "handwriting" else "")
            shutil.rmtree(unpacked)
        shutil.copytree(fonts, folder)


def _keep_if_font(file: Path, folder: Path, prefix: str) -> None:
    """The generator tells a font's kind by its file name."""
    copy = folder / (prefix + file.name.removesuffix(".gz"))
    if copy.suffix in SUFFIXES and file.is_file() and not file.is_symlink():
        data = file.read_bytes()
        copy.write_bytes(gzip.decompress(data) if file.suffix == ".gz" else data)


def run_tool(folder: Path, *command: str) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        reason = done.stderr.strip().rpartition("\n")[2]
        raise OcrError(f"{command[0]} failed: {reason}")
