"""A manager who uses the API, and simulated workers who use the workbench's functions."""

import shutil
from dataclasses import replace
from pathlib import Path

from django.utils import timezone

from dropturk.accounts.models import Role
from dropturk.jobs.answering import submit
from dropturk.jobs.kinds.protocol import Reply
from dropturk.jobs.kinds.stock import stock_template
from dropturk.jobs.models import Job
from dropturk.scans.donating import return_labels
from dropturk.scans.models import ScanPage
from tests.api.client import Api
from tests.factories import make_user, picture
from tests.jobs.crew import take
from tests.samples import upload


class Team:
    def __init__(self):
        roles = (Role.MANAGER, Role.ENGINEER, Role.ADMIN, Role.SCAN_USER)
        self.manager = make_user(*roles, signed=True, email="manager@example.com", name="Manager")
        self.api = Api(self.manager)
        self.workers = [simulated_worker(number) for number in (1, 2, 3)]
        self.pool = self.api.post("pools", name="Typists", pay_per_answer="0.01", mfa="never")["id"]
        self.api.post(f"pools/{self.pool}/add-members", people=[w.pk for w in self.workers])

    def dataset(self, name, *pages, privacy="confidential"):
        """A data set with a document for each text, cut by the bundled model."""
        dataset = self.api.post("datasets", name=name, privacy=privacy)["id"]
        for number, text in enumerate(pages, 1):
            self.api.upload("documents", dataset=dataset, file=page_file(f"page{number}.png", text))
        return dataset

    def job(self, dataset, kind="transcribe", **settings):
        name = self.api.get(f"datasets/{dataset}")["name"]
        defaults = {"pool": self.pool, "template": stock_template(kind).pk, "overlap": 1}
        settings = defaults | {"pauses_workers": False} | settings
        return Job.objects.get(
            pk=self.api.post("jobs", name=name, dataset=dataset, **settings)["id"]
        )

    def crops(self, dataset):
        return {crop["reading"]: crop["id"] for crop in self.api.list("crops", dataset=dataset)}

    def record_of(self, worker, job):
        [record] = self.api.list("standings", job=job.pk, worker=worker.pk)
        return f"standings/{record['id']}"

    def upload_model(self, folder):
        packed = Path(shutil.make_archive(folder, "zip", folder))
        self.api.upload("models", name="Bars", file=upload("bars.zip", packed.read_bytes()))
        packed.unlink()

    def donate(self, text):
        """Scan and donate a page. Its first word is made doubtful, so that people are asked."""
        self.api.post("donations", pool=self.pool)
        scan = self.api.upload("scans", file=page_file("donated.png", text))["id"]
        page = ScanPage.objects.get(scan=scan)
        page.words[0]["confidence"] = 0.4
        page.save()
        self.api.post(f"scans/{scan}/donate", consent=True)
        job = Job.objects.get(name="Donated words")
        first_word = text.split()[0]
        for worker in self.workers:
            work(worker, job, {first_word: {"text": first_word.upper()}})
        return_labels()
        return job


def simulated_worker(number):
    names = {"name": f"Simulated worker {number}", "email": f"worker{number}@simulated.invalid"}
    return make_user(Role.ANNOTATOR, signed=True, is_simulated=True, **names)


def page_file(name, text):
    return upload(name, picture(text, (420, 56 * len(text.splitlines()) + 16)))


def send(worker, job, lease, **reply):
    sent = replace(Reply(lease.pk, milliseconds=2000), **reply)
    [receipt] = submit(worker, job, [sent], timezone.now())
    assert not receipt.refusal, receipt.refusal


def work(worker, job, replies=None):
    """Answer what is on offer with the model's reading, or as `replies` says for that reading."""
    leases = {lease.task.crop.reading: lease for lease in take(worker, job, 20)}
    for reading, lease in leases.items():
        send(worker, job, lease, **(replies or {}).get(reading, {"text": reading}))
    return leases
