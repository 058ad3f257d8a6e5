"""How much one file may ask for. Each limit is well above what people really bring."""

import stat
from pathlib import Path
from typing import BinaryIO

from ocr_bridge.errors import BadFile

MAX_FILE_BYTES = 2 * 2**30
MAX_CROP_BYTES = 256 * 2**20
MAX_INK_BYTES = 16 * 2**20
MAX_PAGES = 5_000
MAX_PIXELS = 210_000_000
MAX_SIDE = 65_500
MAX_ZIP_MEMBERS = 200_000
MAX_ZIP_DEPTH = 3
# A zip, with the zips inside it, may grow to this many times its size, plus the allowance.
MAX_ZIP_GROWTH = 100
ZIP_ALLOWANCE_BYTES = 2**30
MAX_UNZIPPED_BYTES = 20 * 2**30


def open_file(path: Path | str) -> BinaryIO:
    """Open a file for reading without looking inside it."""
    path = Path(path)
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise BadFile("This is a folder, not a file.")
        if not stat.S_ISREG(status.st_mode):
            raise BadFile("This is a pipe or a device. Save it as a file first.")
        check_file_size(status.st_size)
        return path.open("rb")
    except OSError as error:
        raise BadFile(f"{error.strerror}.") from error


def check_file_size(size: int) -> None:
    if size == 0:
        raise BadFile("The file is empty.")
    if size > MAX_FILE_BYTES:
        raise BadFile(f"The file is larger than the limit of {MAX_FILE_BYTES // 2**30} GB.")


def check_ink_size(size: int) -> None:
    if size > MAX_INK_BYTES:
        raise BadFile(f"The InkML is larger than the limit of {MAX_INK_BYTES // 2**20} MB.")


def check_page_count(count: int) -> None:
    if count == 0:
        raise BadFile("The file has no pages.")
    if count > MAX_PAGES:
        raise BadFile(f"The file has more pages than the limit of {MAX_PAGES:,}. Split it first.")


def check_image_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise BadFile(
            f"The image is {width:,} by {height:,} pixels. The limit is "
            f"{MAX_PIXELS // 10**6} megapixels and {MAX_SIDE:,} on a side."
        )


def check_member_count(count: int) -> None:
    if count > MAX_ZIP_MEMBERS:
        raise BadFile(f"The zip holds more files than the limit of {MAX_ZIP_MEMBERS:,}.")


def check_expansion(zip_size: int, unzipped_size: int) -> None:
    limit = min(MAX_UNZIPPED_BYTES, ZIP_ALLOWANCE_BYTES + MAX_ZIP_GROWTH * zip_size)
    if unzipped_size > limit:
        raise BadFile(f"The zip expands past the limit of {limit / 2**30:.1f} GB for its size.")
