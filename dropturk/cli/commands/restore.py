from pathlib import Path

import click
from django.conf import settings

from dropturk.ops.startup import start_django


@click.command()
@click.argument("backup", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Erase what this installation holds now.")
@click.option(
    "--undo-removals",
    is_flag=True,
    help="Go on even if that undoes a withdrawal, a loss of access or a payment.",
)
def restore(backup: Path, replace: bool, undo_removals: bool) -> None:
    """Load a backup into whichever database and storage are configured."""
    start_django()
    from dropturk.ops.backup import archive

    archive.restore(backup, replace, undo_removals)
    click.echo(f"Restored {backup}.")
    if archive.has_same_key(backup):
        return
    if not settings.GIVEN_SECRET_KEY and (key := archive.key_in(backup)):
        (settings.HOME / archive.KEY_FILE).write_text(key)
        click.echo("It brought its own secret key. If the server is running, restart it.")
    else:
        click.echo(
            "It was made under another secret key. Its two-factor sign-ins, invitations, reset "
            "links, webhook secrets and endpoint keys work only with that one: copy the file "
            "secret-key from the old home, or set DROPTURK_SECRET_KEY as it was. Otherwise make "
            "them anew. `dropturk recover EMAIL --remove-two-factor` lets a person back in."
        )
