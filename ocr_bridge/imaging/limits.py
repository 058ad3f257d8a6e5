"""How much one file may ask for. Each limit is well above what people really bring."""

from ocr_bridge.errors import BadFile

MAX_FILE_BYTES = 2 * 2**30
MAX_PAGES = 5_000
MAX_PIXELS = 210_000_000
MAX_SIDE = 65_500


def check_file_size(size: int) -> None:
    if size == 0:
        raise BadFile("The file is empty.")
    if size > MAX_FILE_BYTES:
        raise BadFile(f"The file is larger than the limit of {MAX_FILE_BYTES // 2**30} GB.")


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
