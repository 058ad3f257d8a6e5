"""A crowd job, and a worker who reaches it over HTTP as a browser would."""

import re
from decimal import Decimal

from django.test import Client

from dropturk.accounts.privacy import Privacy
from dropturk.jobs.actions import create_job
from dropturk.jobs.kinds.stock import stock_template
from dropturk.jobs.models import Job, Lease
from dropturk.marketplaces import actions, tasks
from dropturk.marketplaces.crowds import crowd_for
from dropturk.marketplaces.models import Campaign
from tests.factories import make_dataset, make_page
from tests.jobs.crew import words

SITE = "https://dropturk.example"
TERMS = {"title": "Type words", "description": "Type <b>them</b>.", "minutes": 5, "size": 2}


def crowd_job(manager, service, readings=6, template=None, dataset=None, **settings):
    if dataset is None:
        dataset = make_dataset(manager, privacy=Privacy.PUBLIC)
        make_page(dataset, words(readings) if isinstance(readings, int) else readings)
    template, pool = template or stock_template("transcribe"), crowd_for(service).pool
    settings = {"name": "Receipts", "overlap": 1, "pauses_workers": False} | settings
    return create_job(manager, dataset, template, pool, **settings)


def launch(job, **terms):
    terms = TERMS | {"site": SITE, "reward": Decimal(1), "budget": Decimal(50)} | terms
    return actions.launch(job.owner, job, **terms)


def sync(campaign):
    """One round with the service, as the scheduler would start it."""
    actions.nudge(campaign)
    tasks.sync(campaign.pk)
    return Campaign.objects.get(pk=campaign.pk)


def fresh(job):
    return Job.objects.get(pk=job.pk)


class Visitor:
    def __init__(self, url, client=None, post=False):
        self.client = client or Client()
        send = self.client.post if post else self.client.get
        self.entry = send(url.removeprefix(SITE))
        self.path = self.entry.get("Location")

    def sync(self, **asked):
        response = self.client.post(f"{self.path}sync", asked, content_type="application/json")
        assert response.status_code == 200
        return response.json()

    def take(self, count=20):
        return self.sync(want=count)["items"]

    def work(self):
        """Answer rightly until the batch is over, and return the words that were shown."""
        seen, replies = [], []
        while (answer := self.sync(want=20, replies=replies))["supply"] == "more":
            replies = [reply_to(item) for item in answer["items"]]
            seen += [reply["text"] for reply in replies]
        assert answer["supply"] == "finished"
        return seen

    @property
    def last_page(self):
        return self.client.get(f"{self.path}done/").text

    @property
    def code(self):
        return re.search(r'id="code">(\w+)<', self.last_page)[1]


def reply_to(item):
    crop = Lease.objects.get(pk=item["lease"]).task.crop
    return {"lease": item["lease"], "text": crop.reading or "word", "milliseconds": 2000}


def do_batch(market, person):
    reference, url = market.accept(person)
    Visitor(url).work()
    market.hand_in(reference)
    return reference
