from pathlib import Path

import click

from dropturk.base.errors import Refused
from dropturk.demo.gazette import write_samples


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def samples(folder: Path) -> None:
    """Write generated scans and their labels to a new FOLDER, to try retraining on."""
    if folder.exists() and any(folder.iterdir()):
        raise Refused(f"{folder} is not empty. Name a new folder.")
    write_samples(folder)
    for made in sorted(folder.iterdir()):
        click.echo(f"{made}\t{len(list(made.iterdir()))} files")
