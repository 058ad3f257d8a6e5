import csv
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from dropturk.accounts import actions, pools
from dropturk.accounts.models import Invitation, Pool, Role, User
from tests.factories import make_pool, make_user


@pytest.fixture
def pool(client, manager):
    client.force_login(manager)
    return pools.create_pool(manager, "Contractors")


def test_an_invitation_shows_its_link_and_mails_it_where_it_can(
    client, pool, settings, mailoutbox, background
):
    with background():
        client.post("/people/invite/", {"email": "first@example.com"})
        settings.HAS_MAIL = True
        fields = {"email": "second@example.com", "pools": pool.pk, "roles": "admin"}
        link = client.post("/people/invite/", fields, follow=True).context["link"]
    (letter,) = mailoutbox
    assert (letter.to, link in letter.body) == (["second@example.com"], True)
    assert Invitation.objects.get(pools=pool).roles == ["annotator"]


def test_a_tables_links_are_downloaded_with_no_formula(client, pool):
    upload = SimpleUploadedFile("people.csv", b"email,name\nnew@example.com,=1+1\n")
    client.post(f"/pools/{pool.pk}/invite/", {"table": upload})
    text = client.get(f"/pools/{pool.pk}/invitations.csv").getvalue().decode("utf-8-sig")
    (row,) = csv.DictReader(text.splitlines())
    assert row["name"] == "'=1+1"
    assert client.get(row["link"]).context["form"]["name"].value() == "=1+1"


def test_a_manager_adds_and_removes_members_and_sets_pay(client, manager, annotator, pool):
    client.post(f"/pools/{pool.pk}/add/", {"people": annotator.pk})
    assert list(pool.members.all()) == [annotator]
    client.post(f"/pools/{pool.pk}/remove/", {"email": annotator.email})
    assert not pool.members.exists()
    fields = {"pay_per_answer": "0.015", "pay_per_hour": 0, "mfa": "always", "managers": manager.pk}
    url = f"/pools/{pool.pk}/edit/"
    assert "already a pool" in client.post(url, {**fields, "name": make_pool().name}).text
    assert "0.015 USD" in client.post(url, {**fields, "name": "Vendor"}, follow=True).text


@pytest.mark.privacy
def test_a_pools_page_says_why_members_are_not_ready(client, admin, pool):
    def reasons():
        return re.findall(r"<li>(.+?)[.,]", client.get(f"/pools/{pool.pk}/").text)

    signer, other = make_user(Role.ANNOTATOR), make_user(Role.ANNOTATOR)
    pool.members.set([signer, other])
    without_mfa = "2 members have not turned on two-factor sign-in"
    assert reasons() == ["There is no NDA to sign yet", without_mfa]
    actions.sign_nda(signer, actions.publish_nda(admin, "Tell nobody."), "A signer")
    assert reasons() == ["1 member has no signature on the current NDA", without_mfa]
    Pool.objects.update(mfa=Pool.Mfa.NEVER)
    User.objects.filter(pk=other.pk).update(is_active=False)
    assert reasons() == ["1 account is switched off"]
    pool.members.remove(other)
    assert reasons() == []


def test_people_read_the_exact_text_they_signed_and_only_their_own_signature(
    client, admin, annotator
):
    first = actions.publish_nda(admin, "Tell <nobody>.")
    actions.sign_nda(make_user(Role.ANNOTATOR), first, "Somebody else")
    client.force_login(annotator)
    assert client.get(f"/nda/{first.pk}/").status_code == 404
    client.post("/nda/", {"nda": first.pk, "signed_name": "My own name", "agreed": "on"})
    actions.publish_nda(admin, "Tell nobody, ever.")
    text = client.get(f"/nda/{first.pk}/").text
    assert all(part in text for part in ("Tell &lt;nobody&gt;.", "My own name", first.sha256))
    assert "Somebody else" not in text


@pytest.mark.parametrize("url", ["/people/", "/pools/", "/pools/{}/", "/audit/"])
def test_a_list_takes_as_many_queries_for_ten_rows_as_for_one(client, admin, url):
    client.force_login(admin)
    pool, counts = make_pool(), []
    for more in (1, 9):
        for _ in range(more):
            person = make_user(Role.ANNOTATOR, signed=True)
            pools.add_members(admin, pool, [person])
            make_pool(person)
        with CaptureQueriesContext(connection) as queries:
            assert client.get(url.format(pool.pk)).status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]
