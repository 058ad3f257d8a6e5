import os
import webbrowser

import click

from dropturk.ops.processes import port_option, run_site
from dropturk.ops.startup import start_django


@click.command()
@port_option
@click.option("--open", "opens", is_flag=True, help="Open the site in a browser.")
def demo(port: int, opens: bool) -> None:
    """Serve generated sample data, with a sign-in for each role.

    Its state lives in $DROPTURK_HOME, by default ~/.dropturk-demo.
    """
    os.environ["DROPTURK_HOME"] = os.environ.get("DROPTURK_HOME") or "~/.dropturk-demo"
    os.environ["DROPTURK_DEMO"] = "1"
    run_site("127.0.0.1", port, prepare=prepare, announce=lambda url: announce(url, opens))


def prepare() -> None:
    start_django()
    from dropturk.demo.seeding import seed

    seed()


def announce(url: str, opens: bool) -> None:
    from dropturk.accounts.models import Role
    from dropturk.demo.seeding import email_of, password

    sign_ins = [f"  {role.label:<10} {email_of(role):<23} {password()}" for role in Role]
    click.echo("\n".join([f"The demo is at {url}. Ctrl+C stops it.", "", *sign_ins, ""]))
    # Without a desktop, `webbrowser` would start a text browser over these lines.
    if opens and {"DISPLAY", "WAYLAND_DISPLAY", "TERM_PROGRAM"} & set(os.environ):
        webbrowser.open(url)
