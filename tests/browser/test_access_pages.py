"""The pages that tell people about access, as they look when there is something to tell."""

from playwright.sync_api import expect

from dropturk.accounts import invitations, pools
from dropturk.accounts.models import Role
from dropturk.audit.actions import record_seen
from dropturk.jobs.actions import create_job
from dropturk.jobs.kinds.stock import stock_template
from dropturk.registry.models import OcrModel, Stage
from dropturk.training import rollout
from tests.factories import make_dataset, make_page, make_user
from tests.marketplaces.helpers import SITE, crowd_job, launch
from tests.training.helpers import finished_run, labelled_page


def test_notices_about_access_are_readable(empty_server, open_page, check_page):
    boss, outsider = make_user(*Role), make_user(Role.MANAGER)
    dataset, pool = make_dataset(boss), pools.create_pool(outsider, "Contractors")
    first, second = (invitations.invite(outsider, f"{n}@example.com", pools=[pool]) for n in "ab")
    member = invitations.accept(first, "First member", None)
    document = make_page(dataset).document
    create_job(boss, dataset, stock_template("transcribe"), pool, name="Receipts")
    for _ in range(2):
        record_seen(member, [document.pk])
    labelled_page(dataset)
    report = {"steps": 250, "plan": {"most_steps": 1000}}
    older, run = (finished_run(boss, dataset, report=report) for _ in range(2))
    for each in (older, run):
        rollout.promote(boss, each.model, Stage.LIVE, override=True)
    OcrModel.objects.filter(run=older).update(has_withdrawn_data=True)
    campaign = launch(crowd_job(boss, "link"))

    pages = {person: open_page(empty_server, person) for person in (boss, outsider, None)}
    for name, person, path, text in [
        ("pool", outsider, f"/pools/{pool.pk}/", "works on data that you may not see"),
        ("invitation", outsider, f"/people/invitations/{second.pk}/", "no longer leads into"),
        ("person", boss, f"/people/{outsider.pk}/", "First member"),
        ("log", boss, "/audit/", document.name),
        ("seen", boss, f"/audit/documents/{document.pk}/", "First member"),
        ("run", boss, f"/training/{run.pk}/", "A longer run may do better"),
        ("new-run", boss, "/training/new/", "Ignore case"),
        ("template", boss, "/templates/new/?kind=transcribe", "Their privacy class"),
        ("welcome", None, campaign.url.removeprefix(SITE), "You have 25 minutes"),
    ]:
        pages[person].goto(path)
        expect(pages[person].locator("main")).to_contain_text(text)
        check_page(pages[person], f"access-{name}")
