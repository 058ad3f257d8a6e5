"""Keeping the regions and lines that a PAGE or ALTO file gave a page."""

from collections.abc import Iterable

import msgspec

from dropturk.datasets.models import Page, PageLayout
from ocr_bridge.formats.regions import Region


def regions_of(page: Page) -> tuple[Region, ...]:
    layout = getattr(page, "layout", None)
    return msgspec.convert(layout.regions, tuple[Region, ...]) if layout else ()


def save_regions(page: Page, regions: Iterable[Region]) -> None:
    stored = msgspec.to_builtins([region.without_text() for region in regions])
    PageLayout.objects.update_or_create(page=page, defaults={"regions": stored})
