import pytest
from django.utils import timezone

from dropturk.accounts.models import Role, User
from dropturk.base.work import Status, finish
from dropturk.fields.models import FieldRun
from dropturk.jobs.kinds.stock import stock_template
from dropturk.training.models import Run
from dropturk.webhooks import actions
from tests.api.client import Api
from tests.factories import make_dataset, make_page, make_user, picture
from tests.fields.helpers import finished_field_run
from tests.jobs import crew
from tests.samples import scan, upload, zip_of
from tests.training.helpers import finished_run


def test_imports_exports_and_scans_are_each_reported_once(owner, webhook, receiver, background):
    api, dataset = Api(owner), make_dataset(owner).pk
    with background():
        crops = upload("crops.zip", zip_of({"a.png": picture("one"), "b.png": picture("two")}))
        api.upload("documents", dataset=dataset, file=crops, kind="crops")
    with background():
        torn = api.upload("documents", dataset=dataset, file=upload("c.png", scan("Torn")[:60]))
        assert receiver.hears(webhook) == []
    assert receiver.hears(webhook) == [
        ("document.failed", {"document": torn["id"]}),
        ("import.done", {"dataset": dataset}),
    ]

    with background():
        table = upload("labels.csv", b"file,text\na.png,one\n")
        labels = api.upload("label-imports", dataset=dataset, files=table)["id"]
    assert receiver.hears(webhook) == []
    with background():
        api.post(f"label-imports/{labels}/confirm")
    with background():
        export = api.post("exports", datasets=[dataset], format="csv")["id"]
        read = api.upload("scans", file=upload("bill.png", scan("Total")))["id"]
    assert receiver.hears(webhook) == [
        ("label_import.done", {"label_import": labels}),
        ("export.done", {"export": export}),
        ("scan.done", {"scan": read}),
    ]
    assert receiver.hears(webhook) == []


def test_a_job_is_reported_at_each_stage(owner, webhook, receiver):
    make_page(dataset := make_dataset(owner), ["one"])
    job, [worker] = crew.start(dataset, people=1, overlap=1)
    api, heard = Api(owner), receiver.hears(webhook)
    for step in ("pause", "resume"):
        api.post(f"jobs/{job.pk}/{step}")
        heard += receiver.hears(webhook)
    crew.answer(worker, job)
    heard += receiver.hears(webhook) + receiver.hears(webhook)
    stages = ["running", "paused", "running", "finished"]
    assert heard == [(f"job.{stage}", {"job": job.pk}) for stage in stages]


def end_a_run(owner, dataset):
    run = finished_run(owner, dataset)
    finish(Run.objects.filter(pk=run.pk), Status.CANCELLED)
    return ("run.cancelled", {"run": run.pk})


def test_only_chosen_topics_are_sent_and_only_from_when_it_is_on(owner, receiver):
    make_page(dataset := make_dataset(owner))
    end_a_run(owner, dataset)
    webhook = actions.create_webhook(owner, receiver.origin, ["run"])
    crew.start(dataset)
    assert [end_a_run(owner, dataset)] == receiver.hears(webhook)
    actions.switch_off(owner, webhook)
    end_a_run(owner, dataset)
    actions.switch_on(owner, webhook)
    assert [end_a_run(owner, dataset)] == receiver.hears(webhook)


@pytest.mark.privacy
def test_it_hears_nothing_of_what_its_owner_may_not_see(webhook, receiver, background):
    other = make_user(Role.MANAGER, Role.ENGINEER, Role.SCAN_USER)
    api, dataset = Api(other), make_dataset(other)
    with background():
        api.upload("documents", dataset=dataset.pk, file=upload("a.png", scan("Total")))
        api.upload("scans", file=upload("a.png", scan("Total")))
    crew.start(dataset)
    end_a_run(other, dataset)
    assert receiver.hears(webhook) == []


@pytest.mark.privacy
@pytest.mark.parametrize(
    "change",
    [{"roles": [Role.MANAGER]}, {"is_active": False}, {"secured_at": timezone.now}],
    ids=lambda change: next(iter(change)),
)
def test_it_stops_with_its_owners_access(owner, webhook, receiver, change):
    end_a_run(owner, make_dataset(owner))
    values = {name: value() if callable(value) else value for name, value in change.items()}
    User.objects.filter(pk=owner.pk).update(**values)
    assert receiver.hears(webhook) == []


def test_a_field_run_is_reported_with_the_other_runs(owner, webhook, receiver):
    run = finished_field_run(owner, stock_template("fields"), make_dataset(owner))
    finish(FieldRun.objects.all(), Status.DONE)
    assert receiver.hears(webhook) == [("field_run.done", {"field_run": run.pk})]
