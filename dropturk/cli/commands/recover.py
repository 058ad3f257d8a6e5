import click

from dropturk.base.errors import Refused
from dropturk.ops.startup import site_url, start_django


@click.command()
@click.argument("email")
@click.option("--remove-two-factor", is_flag=True, help="For a lost phone.")
def recover(email: str, remove_two_factor: bool) -> None:
    """Print a link with which someone who is locked out sets a new password."""
    start_django()
    from dropturk.accounts import actions
    from dropturk.accounts.models import User

    person = User.objects.people().filter(email__iexact=email.strip()).first()
    if person is None:
        raise Refused(f"{email} has no account.")
    if remove_two_factor:
        actions.remove_mfa(User.objects.operator(), person)
    click.echo(site_url() + actions.password_reset_path(User.objects.operator(), person))
