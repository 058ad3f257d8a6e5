import click
from django.conf import settings

from dropturk.ops.processes import host_option, port_option, run_site
from dropturk.ops.startup import start_django


@click.command()
@port_option
@host_option
def serve(port: int, host: str) -> None:
    """Migrate, then run the web server, the workers and the scheduler."""
    run_site(host, port, prepare=start_django, announce=announce)


def announce(url: str) -> None:
    click.echo(f"DropTurk is at {url} and keeps its data in {settings.HOME}. Ctrl+C stops it.")
    offer_first_admin(url)


def offer_first_admin(url: str) -> None:
    from dropturk.accounts.invitations import first_admin_invitation

    if invitation := first_admin_invitation():
        click.echo(
            f"\nCreate the first admin with this link. It works once.\n\n  {url}{invitation.path}\n"
        )
