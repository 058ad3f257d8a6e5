"""An installation in which a typed page took the place of a word job's votes."""

from dropturk.datasets.models import Crop
from tests.jobs.crew import take
from tests.released.writing.team import Team, send, work


def fill():
    team = Team()
    retype(team, "Typed before the vote", is_voted_on=False)
    retype(team, "Typed after the vote", is_voted_on=True)


def retype(team, name, is_voted_on):
    """The page's typist keeps the boxes of "Quay" and "Street", and leaves "East" out."""
    dataset = team.dataset(name, "Quay Street East")
    Crop.objects.filter(document__dataset=dataset, reading="Quay").update(is_drift_sample=True)
    job = team.job(dataset)
    if is_voted_on:
        work(team.workers[0], job)
    *kept, _ = team.api.list("crops", dataset=dataset)
    page_job = team.job(dataset, "page")
    [lease] = take(team.workers[2], page_job)
    words = [{"quad": crop["quad"], "text": crop["reading"].upper()} for crop in kept]
    send(team.workers[2], page_job, lease, detail={"words": words})
