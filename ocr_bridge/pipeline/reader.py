"""An engine in the jail, for programs, and for services that read many people's files."""

import os
from collections.abc import Hashable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import Self

from ocr_bridge.errors import BadFile
from ocr_bridge.jail import Cell, Jail
from ocr_bridge.limits import check_page_count
from ocr_bridge.page import Page, Reading
from ocr_bridge.pipeline.results import CutPage
from ocr_bridge.pipeline.sources import Source, crop_bytes, open_source

CROPS_PER_CALL = 256
PNG_OR_JPEG = (b"\x89PNG", b"\xff\xd8\xff")


def start_jail(engine: str, model: Path | str | None, *, preload: bool) -> Jail:
    folder = str(Path(model).expanduser().absolute()) if model else None
    return Jail("ocr_bridge.pipeline.worker:Worker", engine=engine, model=folder, preload=preload)


class Reader:
    """Loads the model once. By default each call gets a fresh child, so no file sees another."""

    def __init__(self, engine: str = "native", model: Path | str | None = None) -> None:
        self._jail = start_jail(engine, model, preload=True)
        self._kept: dict[tuple[int, Hashable], Cell] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def read(self, source: Source) -> list[Page]:
        """Every page of a file or picture."""
        with open_source(source) as file, self._jail.cell() as cell:
            count = cell.call("count_pages", int, file=file)
            check_page_count(count)
            numbers = list(range(1, count + 1))
            pages = list(islice(cell.stream("read", Page, file=file, numbers=numbers), count + 1))
        _expect([page.number for page in pages] == numbers)
        return pages

    def cut(
        self, path: Source, *, first_page: int = 1, crops: bool = True, owner: Hashable = None
    ) -> Iterator[CutPage]:
        """Read a file page by page, counting from 1, with images of the page and of its words.

        Files in a row with the same `owner` share a child, which is faster and lets a hostile one
        see those after it.
        """
        with open_source(path) as file, self._cell_for(owner) as cell:
            pages = cell.stream("cut", CutPage, file=file, first_page=first_page, crops=crops)
            for number, cut in enumerate(pages, first_page):
                check_page_count(cut.page_count)
                _expect(cut.page.number == number <= cut.page_count)
                _expect(len(cut.crops) == (len(cut.page.words) if crops else 0))
                _expect(all(data.startswith(PNG_OR_JPEG) for data in (cut.image, *cut.crops)))
                yield cut

    def recognize(self, crops: Sequence[Source]) -> list[Reading]:
        """One reading for each image, or InkML file, of a word or a line."""
        if isinstance(crops, str | bytes) or not hasattr(crops, "__len__"):
            raise TypeError("Expected a list of crops. For one, pass [crop].")
        readings: list[Reading] = []
        with self._jail.cell() as cell:
            for start in range(0, len(crops), CROPS_PER_CALL):
                batch = list(map(crop_bytes, crops[start : start + CROPS_PER_CALL]))
                readings += cell.call("recognize", list[Reading], crops=batch)
        _expect(len(readings) == len(crops))
        return readings

    def close(self) -> None:
        self._release()
        self._jail.close()

    @contextmanager
    def _cell_for(self, owner: Hashable) -> Iterator[Cell]:
        key = os.getpid(), owner
        kept = self._kept.pop(key, None)
        self._release()
        with ExitStack() as stack:
            cell = stack.enter_context(kept if kept and kept.is_idle() else self._jail.cell())
            yield cell
            if owner is not None:
                self._kept[key] = cell
                stack.pop_all()

    def _release(self) -> None:
        kept, self._kept = self._kept, {}
        for (pid, _), cell in kept.items():
            if pid == os.getpid():
                cell.close()


def _expect(consistent: bool) -> None:
    """A child that a file has taken over may answer anything."""
    if not consistent:
        raise BadFile("The file could not be read.")
