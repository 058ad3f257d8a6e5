"""The real server on PostgreSQL, Redis and S3, driven through its API and its commands."""

import boto3
import httpx
import pytest

from dropturk.accounts.models import Role
from dropturk.tokens.actions import create_token, roles_on_offer
from tests.browser.server import Server
from tests.factories import make_user
from tests.ops.services import all_services, wait_until
from tests.samples import scan

pytestmark = pytest.mark.privacy


class Site:
    def __init__(self, server, secret):
        self.run = server.run
        self.api = httpx.Client(
            base_url=f"{server.url}/api/v1/",
            headers={"Authorization": f"Bearer {secret}"},
            timeout=60,
        )
        keys = {"aws_access_key_id": "testing", "aws_secret_access_key": "testing"}
        endpoint = server.env["DROPTURK_S3_ENDPOINT_URL"]
        self.bucket = boto3.resource("s3", "us-east-1", endpoint_url=endpoint, **keys).Bucket(
            "dropturk"
        )

    def ask(self, method, path, **options):
        return self.api.request(method, path, **options).raise_for_status()

    def await_work(self, path):
        wait_until(lambda: self.ask("GET", path).json()["status"] == "done")

    def search(self, word):
        return [hit["scan"] for hit in self.ask("GET", f"scans/search?q={word}").json()["results"]]

    def stored(self):
        return {each.key for each in self.bucket.objects.all()}


@pytest.fixture
def site(tmp_path, django_db_blocker):
    with all_services() as env, Server(tmp_path / "home", **env) as server:
        with django_db_blocker.unblock(), server.database():
            user = make_user(*Role)
            _, secret = create_token(user, "Test", roles_on_offer(user))
        yield Site(server, secret)


def test_withdrawal_search_backup_and_restore(site, tmp_path):
    file, backup = {"file": ("bill.png", scan("Garden Bakery\nTotal 12.50"))}, tmp_path / "b.zip"
    dataset = site.ask("POST", "datasets", json={"name": "Bills"}).json()["id"]
    uploaded = site.ask("POST", "documents", data={"dataset": dataset}, files=file).json()["id"]
    scanned = site.ask("POST", "scans", files=file).json()["id"]
    paths = [f"documents/{uploaded}", f"scans/{scanned}"]
    for path in paths:
        site.await_work(path)
    assert (site.search("bakery"), site.search("butcher")) == ([scanned], [])
    pdf, files = site.ask("GET", f"scans/{scanned}/download").content, site.stored()
    assert site.run("backup", backup).returncode == 0

    for path in paths:
        site.ask("DELETE", path)
    wait_until(lambda: not site.stored())
    assert site.search("bakery") == []

    refused = site.run("restore", backup, "--replace")
    assert (refused.returncode, site.stored()) == (1, set())
    assert "1 deleted, 1 withdrew" in refused.stderr

    restored = site.run("restore", backup, "--replace", "--undo-removals")
    assert restored.returncode == 0, restored.stderr
    assert (site.search("bakery"), site.stored()) == ([scanned], files)
    assert site.ask("GET", f"scans/{scanned}/download").content == pdf
    assert site.ask("GET", f"crops?document={uploaded}").json()["results"]
    assert site.run("check").returncode == 0
