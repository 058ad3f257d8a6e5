"""What the subcommands share: options, the progress bar and the lines they print."""

import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import click

from ocr_bridge.engines import BUILT_IN, ENGINES
from ocr_bridge.errors import BadFile
from ocr_bridge.page import Page
from ocr_bridge.pipeline.batch import Batch


def engine_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in (
        click.option(
            "--threads", type=click.IntRange(1, 256), metavar="N", help="Cores. [default: all]"
        ),
        click.option(
            "--model",
            type=click.Path(exists=True, file_okay=False, path_type=Path),
            metavar="DIR",
            help="A model folder. [default: the engine's own]",
        ),
        click.option(
            "--engine",
            default="native",
            show_default=True,
            metavar="NAME",
            callback=_known_engine,
            help=f"One of {', '.join(BUILT_IN)}, or one that a package has added.",
        ),
    ):
        command = option(command)
    return command


def _known_engine(_context: object, _parameter: object, name: str) -> str:
    """Not a `click.Choice`, which would search the installed packages at every start."""
    if name not in ENGINES:
        raise click.BadParameter(f"{name!r} is not one of {', '.join(ENGINES)}.")
    return name


def complain(message: str) -> None:
    click.echo(f"ocr-bridge: {' '.join(message.splitlines())}", err=True)


class Console:
    """Results on stdout, a bar on a terminal, and exit status 1 at the end if any file failed."""

    def __init__(self, total: int, unit: str) -> None:
        self._failed = False
        self._bar = None
        if sys.stderr.isatty():
            from tqdm import tqdm

            self._bar = tqdm(total=total, unit=unit, leave=False, delay=0.3)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
        if self._failed and kind is None:
            raise click.exceptions.Exit(1)

    def advance(self, more_to_do: int = 0) -> None:
        if self._bar is not None:
            self._bar.total += more_to_do
            self._bar.update()

    def print(self, line: str) -> None:
        if self._bar is not None and sys.stdout.isatty():
            self._bar.clear()
        print(line, flush=True)

    def fail(self, path: Path | str, error: BadFile | str) -> None:
        self._failed = True
        self.note(path, str(error))

    def note(self, path: Path | str, message: str) -> None:
        if self._bar is not None:
            self._bar.clear()
        complain(f"{path}: {message}")

    def pages(self, batch: Batch, files: Sequence[str]) -> Iterator[tuple[str, Page, int]]:
        """Each page that was read, with its file and that file's number of pages."""
        for result in batch.read(files):
            if isinstance(result.outcome, BadFile):
                self.fail(files[result.index], result.outcome)
                self.advance()
            else:
                self.advance(result.page_count - 1 if result.outcome.number == 1 else 0)
                if result.outcome.unread:
                    page = f"{files[result.index]}, page {result.outcome.number}"
                    self.note(page, "Much of the ink on this page could not be read.")
                yield files[result.index], result.outcome, result.page_count

    def documents(self, batch: Batch, files: Sequence[str]) -> Iterator[tuple[str, list[Page]]]:
        """Each file that was read to its end."""
        pages: list[Page] = []
        for file, page, count in self.pages(batch, files):
            if page.number == 1:
                pages = []
            pages.append(page)
            if page.number == count:
                yield file, pages
