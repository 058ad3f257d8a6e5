"""The `dropturk` command. A subcommand's module loads only when it is asked for."""

import os
import pkgutil
from importlib import import_module

import click

from dropturk.base.errors import Refused
from dropturk.cli import commands
from ocr_bridge.errors import OcrError

# A trailing underscore lets a module be named for a keyword: `import_`.
MODULES = {
    module.name.rstrip("_"): module.name for module in pkgutil.iter_modules(commands.__path__)
}


class Subcommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if module := MODULES.get(cmd_name):
            return getattr(import_module(f"{commands.__name__}.{module}"), module)
        return None

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # Click ends quietly when the reader of a pipe has gone.
        except (Refused, OcrError, OSError) as reason:
            raise click.ClickException(str(reason)) from reason
        except click.UsageError as mistake:
            mistake.ctx = None  # One line, without the usage text.
            raise


@click.group(cls=Subcommands)
@click.version_option(package_name="dropturk")
def main() -> None:
    """Transcribe scanned words, retrain the OCR model, and make searchable PDFs.

    State lives in $DROPTURK_HOME, by default ~/.dropturk.
    """
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "dropturk.config.settings")
