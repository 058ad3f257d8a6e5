from pathlib import Path

import click

from dropturk.ops.startup import start_django


@click.command()
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path))
def backup(out: Path) -> None:
    """Write the database and the files to one zip. The server may keep running."""
    start_django()
    from dropturk.ops.backup.archive import back_up

    lost = back_up(out)
    click.echo(out)
    if lost:
        raise click.ClickException(
            f"The backup lacks {len(lost):,} files that the storage has lost, such as {min(lost)}."
        )
