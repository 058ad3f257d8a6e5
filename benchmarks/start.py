"""How long `dropturk demo` and `dropturk serve` take to start, in an empty home and again.

    python -m benchmarks.start [--runs N]

"Answering" is until /healthz answers and, in the demo, a printed sign-in has led to the home page.
"""

import json
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import click
import httpx

from tests.browser.server import Server


def sign_in(client: httpx.Client, email: str, password: str) -> None:
    client.get("/accounts/login/")
    form = {
        "login": email,
        "password": password,
        "csrfmiddlewaretoken": client.cookies["csrftoken"],
    }
    home = client.post("/accounts/login/", data=form, follow_redirects=True)
    assert "Welcome" in home.text, "The printed sign-in did not work."


def milestones(server: Server) -> Iterator[str]:
    """Start the server, and name each point as it is reached."""
    with httpx.Client(trust_env=False, timeout=60) as client, server:
        client.base_url = server.url
        client.get("/healthz").raise_for_status()
        if server.command == "demo":
            sign_in(client, *server.await_output(r"manager@\S+ +\S+").split())
        yield "answering"
        if "few more seconds" in server.output:
            server.await_output("The sample data is complete")
            yield "sample data complete"


@click.command(help=__doc__)
@click.option("--runs", default=3, show_default=True, help="The median of these is given.")
def main(runs: int) -> None:
    seconds = defaultdict(list)
    for command in ["demo", "serve"] * runs:
        with tempfile.TemporaryDirectory() as scratch:
            for start in "first", "later":
                began = time.perf_counter()
                for point in milestones(Server(Path(scratch, "home"), command)):
                    seconds[f"{command}, {start} start, {point}"].append(
                        time.perf_counter() - began
                    )
    medians = {name: round(statistics.median(times), 2) for name, times in seconds.items()}
    for name, median in medians.items():
        click.echo(f"{name:<45}{median:6.2f} s")
    click.echo(json.dumps({"seconds": medians}))


if __name__ == "__main__":
    main()
