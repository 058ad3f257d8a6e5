"""An installation that has used every feature that stores something, with none of the faults."""

from dropturk.datasets.crops import data_url
from dropturk.jobs.leasing import release
from tests.factories import picture
from tests.jobs.crew import take
from tests.marketplaces.helpers import TERMS, Visitor
from tests.released.writing.team import Team, page_file, send, work
from tests.samples import upload, zip_of

AWKWARD = {"a.png": "NA", "b.png": "0012", "c.png": "=1+1", "d.png": "naïve"}


def fill(model_folder):
    """Returns the manager's API token."""
    team = Team()
    typed = type_words(team)
    verify_a_sheet(team)
    sort_crops(team)
    type_a_page(team)
    imported = import_labels(team)
    pay_a_crowd(team)
    correct_a_scan(team)
    team.donate("Harbour Hardware")
    team.api.post("exports", datasets=[typed, imported], format="csv", name="Words")
    team.api.post("exports", datasets=[typed], format="jsonl", images=False)
    team.upload_model(model_folder)
    return team.api.secret


def type_words(team):
    api, (first, second, third) = team.api, team.workers
    dataset = team.dataset(
        "Typed words", "Total 12.50 Date\nName Account Order\nPaid Card Cash", "Invoice Number"
    )
    crops = team.crops(dataset)
    api.post(f"crops/{crops['Invoice']}/correct", text="Invoice")
    api.post("labels/set-gold", dataset=dataset, crops=[crops["Invoice"]], is_gold=True)
    example = {"image": data_url(picture("12.50")), "caption": "An amount"}
    design = {"pattern": r"[A-Za-z]+|\d+\.\d{2}", "examples": [example]}
    template = api.post("templates", name="Receipts", kind="transcribe", **design)["id"]
    job = team.job(dataset, template=template, overlap=2, qualification=1, budget="5")

    agreed = {
        "Date": {"flag": "unreadable"},
        "Name": {"flag": "non_english", "detail": {"script": "Cyrl"}},
        "Account": {"flag": "misoriented", "detail": {"turn": 180}},
        "Order": {"flag": "blank"},
    }
    for worker in team.workers:
        work(worker, job)  # The qualification round.
    typos = {"Total": {"text": "Tota"}, "Paid": {"text": "Pald"}, "Card": {"text": "Cord"}}
    leases = work(first, job, agreed | typos)
    send(first, job, leases["Total"], text="Total", revision=1)
    work(second, job, agreed)
    # The turned word is asked again, and has lost its reading.
    turned = {"": {"text": "Account"}}
    work(first, job, turned)
    [skipped] = take(third, job)
    release(third, job, [skipped.pk], skip=True)
    work(second, job, turned)
    [paid] = api.list("tasks", job=job.pk, crop=crops["Paid"])
    api.post(f"tasks/{paid['id']}/decide", text="Paid")
    api.post(f"crops/{crops['Cash']}/correct", text="Cash!")
    return dataset


def verify_a_sheet(team):
    """The second worker is paused, which leaves the job unfinished."""
    first, second, _ = team.workers
    job = team.job(team.dataset("Verified words", "Oat milk Lemons"), "verify", overlap=2)
    work(first, job)
    work(second, job, {"Oat": {"text": "asdf"}, "milk": {"text": "qwer"}})
    team.api.post(f"{team.record_of(second, job)}/pause")


def sort_crops(team):
    job = team.job(team.dataset("Sorted crops", "Mill Lane", privacy="internal"), "classify")
    work(team.workers[0], job, {"Mill": {"flag": "bad_crop"}, "Lane": {}})
    team.api.post(f"jobs/{job.pk}/pause")


def type_a_page(team):
    """One box is kept, and the other is drawn again."""
    dataset = team.dataset("Typed page", "Quay Street")
    kept, _ = team.api.list("crops", dataset=dataset)
    job = team.job(dataset, "page")
    [lease] = take(team.workers[2], job)
    redrawn = [[82, 6], [170, 6], [170, 44], [82, 44]]
    words = [{"quad": kept["quad"], "text": "Quay"}, {"quad": redrawn, "text": "Street"}]
    send(team.workers[2], job, lease, detail={"words": words})


def import_labels(team):
    api, dataset = team.api, team.dataset("Imported labels")
    crops = zip_of({name: picture(text) for name, text in AWKWARD.items()})
    api.upload("documents", dataset=dataset, kind="crops", file=upload("crops.zip", crops))
    table = "file,text\n" + "".join(f"{name},{text}\n" for name, text in AWKWARD.items())
    labels = api.upload("label-imports", dataset=dataset, files=upload("a.csv", table.encode()))
    api.post(f"label-imports/{labels['id']}/confirm")
    return dataset


def pay_a_crowd(team):
    api = team.api
    dataset = team.dataset("Crowd words", "North South East West", privacy="public")
    workforces = api.get(f"datasets/{dataset}/workforces")
    [crowd] = [each["pool"] for each in workforces if each["service"] == "link"]
    job = team.job(dataset, pool=crowd)
    campaign = api.post("campaigns", **TERMS, job=job.pk, reward="0.50", budget="5")
    for verdict, body in {"approve": {}, "reject": {"reason": "A simulated refusal."}}.items():
        visitor = Visitor(campaign["url"], post=True)
        visitor.work()
        [batch] = api.list("batches", reference=visitor.code)
        api.post(f"batches/{batch['id']}/{verdict}", **body)


def correct_a_scan(team):
    scan = team.api.upload("scans", file=page_file("bill.png", "Garden Bakery\nTotal 12.50"))
    [page] = team.api.list("scan-pages", scan=scan["id"])
    team.api.post(f"scan-pages/{page['id']}/correct", position=1, text="Café")
