import os
import threading
import webbrowser

import click
from django.core.exceptions import PermissionDenied
from django.db import connections

from dropturk.base.errors import Refused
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
    from dropturk.demo import seeding

    seeding.begin()


def announce(url: str, opens: bool) -> None:
    from dropturk.accounts.models import Role
    from dropturk.demo.seeding import email_of, is_unfinished, password

    sign_ins = [f"  {role.label:<10} {email_of(role):<23} {password()}" for role in Role]
    lines = [f"The demo is at {url}. Ctrl+C stops it.", "", *sign_ins, ""]
    if is_filling := is_unfinished():
        lines.append("You can sign in now. The sample data takes a few more seconds.")
    click.echo("\n".join(lines))
    if is_filling:
        threading.Thread(target=add_sample_data, daemon=True).start()
    # Without a desktop, `webbrowser` would start a text browser over these lines.
    if opens and {"DISPLAY", "WAYLAND_DISPLAY", "TERM_PROGRAM"} & set(os.environ):
        webbrowser.open(url)


def add_sample_data() -> None:
    from dropturk.demo import sample_data

    try:
        sample_data.add()
    except (Refused, PermissionDenied) as reason:
        click.echo(f"Some of the sample data was left out: {reason}", err=True)
    else:
        click.echo("The sample data is complete.")
    finally:
        connections.close_all()
