"""An installation that has met the release's faults, each in a data set and job of its own."""

from dropturk.jobs.leasing import release
from dropturk.scans.donating import return_labels
from tests.jobs.crew import take
from tests.marketplaces.helpers import TERMS, Visitor, reply_to
from tests.released.writing.team import Team, send, work

TURNED = {"flag": "misoriented", "detail": {"turn": 90}}


def fill():
    team = Team()
    for meet_fault in (
        paid_for_each_lease,
        crowd_batch_of_one_word,
        typo_on_a_turned_word,
        undone_flags,
        turned_twice,
        misoriented_in_review,
        gold_that_nobody_typed,
        paused_and_resumed_twice,
        donated_word_flagged,
        withdrawn_document,
    ):
        meet_fault(team)


def paid_for_each_lease(team):
    """Two words are paid as ten answers of 0.01, past a budget of 0.05."""
    job, worker = team.job(team.dataset("Paid twice", "Total Date"), budget="0.05"), team.workers[0]
    leases = []
    for _ in range(5):
        leases += (latest := take(worker, job, 2))
        release(worker, job, [lease.pk for lease in latest])
    for lease in leases:
        send(worker, job, lease, text=lease.task.crop.reading)


def crowd_batch_of_one_word(team):
    """One word, leased twice, completes a batch of two."""
    dataset = team.dataset("Crowd batch", "North", privacy="public")
    workforces = team.api.get(f"datasets/{dataset}/workforces")
    [crowd] = [each["pool"] for each in workforces if each["service"] == "link"]
    job = team.job(dataset, pool=crowd)
    campaign = team.api.post("campaigns", **TERMS, job=job.pk, reward="0.50", budget="5")
    visitor = Visitor(campaign["url"], post=True)
    [first] = visitor.take()
    [second] = visitor.sync(release=[first["lease"]], want=1)["items"]
    visitor.sync(replies=[reply_to(first), reply_to(second)], want=1)


def typo_on_a_turned_word(team):
    """The label stays "Totl", although the worker corrected it to "Total"."""
    job, worker = team.job(team.dataset("Turned typo", "Total")), team.workers[0]
    [lease] = take(worker, job)
    send(worker, job, lease, text="Totl", detail={"turn": 180})
    send(worker, job, lease, text="Total", detail={"turn": 180}, revision=1)


def undone_flags(team):
    """The word "Date" stays turned and "Name" keeps a script, though both were then typed."""
    job, worker = team.job(team.dataset("Undone flags", "Date Name")), team.workers[0]
    foreign = {"flag": "non_english", "detail": {"script": "Cyrl"}}
    for reading, lease in work(worker, job, {"Date": TURNED, "Name": foreign}).items():
        send(worker, job, lease, text=reading, revision=1)


def turned_twice(team):
    """A worker and a manager each ask for a quarter turn of the same pixels, and it gets both."""
    dataset = team.dataset("Turned twice", "Order")
    job, worker = team.job(dataset), team.workers[0]
    [lease] = take(worker, job)
    team.api.post(f"crops/{lease.task.crop_id}/correct", flag="misoriented", turn=90)
    send(worker, job, lease, **TURNED)


def misoriented_in_review(team):
    """The label is gone, and the job is still finished."""
    dataset = team.dataset("Misoriented label", "Cash")
    work(team.workers[0], team.job(dataset))
    team.api.post(f"crops/{team.crops(dataset)['Cash']}/correct", flag="misoriented", turn=180)


def gold_that_nobody_typed(team):
    """Accepting "Paid" makes it gold. It is then changed to "Pond", and stays gold."""
    job = team.job(team.dataset("Untyped gold", "Paid"), overlap=2)
    work(team.workers[0], job)
    work(team.workers[1], job, {"Paid": {"text": "Pald"}})
    [task] = team.api.list("tasks", job=job.pk, state="review")
    team.api.post(f"tasks/{task['id']}/decide", text="Paid")
    team.api.post(f"crops/{task['crop']}/correct", text="Pond")


def paused_and_resumed_twice(team):
    """Three labels are charted as nine."""
    job, worker = team.job(team.dataset("Paused twice", "Oat milk Lemons")), team.workers[0]
    work(worker, job)
    for step in ("pause", "resume") * 2:
        team.api.post(f"{team.record_of(worker, job)}/{step}")


def donated_word_flagged(team):
    """The scan keeps the label "HARBOUR", although that word is now flagged unreadable."""
    job = team.donate("Harbour Hardware")
    crop = team.crops(job.dataset_id)["Harbour"]
    team.api.post(f"crops/{crop}/correct", flag="unreadable")
    return_labels()


def withdrawn_document(team):
    """Five answers are counted for the two words that are left."""
    dataset = team.dataset("Withdrawn document", "Mill Lane", "Quay Street East")
    work(team.workers[0], team.job(dataset))
    [document] = team.api.list("documents", dataset=dataset, name="page2.png")
    team.api.delete(f"documents/{document['id']}")
