"""The `ocr-bridge` command. Heavy libraries are imported by the subcommand that needs them."""

import errno
import importlib
import io
import logging
import sys

import click

from ocr_bridge.cli.console import complain
from ocr_bridge.errors import DISK_TROUBLE, OcrError

MODULES = ("reading", "fields", "searchable", "convert", "scoring", "train", "models")


class LazyGroup(click.Group):
    """Looks through the modules' `COMMANDS` lists in turn, and imports no more than it must."""

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        commands = (command for module in MODULES for command in _commands(module))
        return next((command for command in commands if command.name == cmd_name), None)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [str(command.name) for module in MODULES for command in _commands(module)]


def _commands(module: str) -> list[click.Command]:
    return importlib.import_module(f"ocr_bridge.cli.{module}").COMMANDS


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="dropturk")
@click.option("--debug", is_flag=True, help="Show the traceback of an unexpected failure.")
def group(debug: bool) -> None:
    """Read scans and photos, make searchable PDFs, and retrain the bundled model."""
    logging.getLogger("ocr_bridge.jail").setLevel(logging.DEBUG if debug else logging.ERROR)


def main(arguments: list[str] | None = None) -> None:
    """Every expected failure ends as one line on standard error."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    try:
        status = group.main(arguments, "ocr-bridge", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        status = error.exit_code
    except click.ClickException as error:
        complain(error.format_message())
        status = error.exit_code
    except click.Abort:
        status = 130
    except OcrError as error:
        complain(str(error))
        status = 1
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}." if error.filename else str(error))
        is_disk = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)
        status = DISK_TROUBLE if is_disk else 1
    sys.exit(status)
