import click

from dropturk.ops.startup import site_url, start_django


@click.command()
@click.argument("email")
@click.option(
    "--role",
    "roles",
    multiple=True,
    default=["annotator"],
    show_default=True,
    help="annotator, manager, engineer, admin or scan_user. Repeat it to combine roles.",
)
def invite(email: str, roles: tuple[str, ...]) -> None:
    """Print a link with which someone makes their account."""
    start_django()
    from dropturk.accounts import invitations
    from dropturk.accounts.models import User

    invitation = invitations.invite(User.objects.operator(), email, roles)
    invitations.mail(invitation, site_url())
    click.echo(site_url() + invitation.path)
