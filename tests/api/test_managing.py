from dropturk.accounts.models import Role
from dropturk.datasets.crops import data_url
from tests.access.world import SECRET
from tests.factories import make_dataset, make_page, make_pool, make_user, picture
from tests.samples import scan, upload


def test_a_document_is_uploaded_once_cut_corrected_and_withdrawn(api, background):
    dataset = api.post("datasets", name="Receipts")
    assert dataset["privacy"] == "confidential"

    def send():
        form = {"dataset": dataset["id"], "file": upload("a.png", scan("Total 12.50"))}
        return api.send("post", "documents", form, upload=True)

    with background():
        first, again = send(), send()
    document = first.json()["id"]
    assert (first.status_code, again.status_code, again.json()["id"]) == (201, 200, document)
    [page] = api.list("pages", document=document)
    total, amount = api.list("crops", page=page["id"])
    assert (total["reading"], total["label"]) == ("Total", None)

    api.post(f"crops/{amount['id']}/correct", text="12.60")
    assert [crop["id"] for crop in api.list("crops", unlabelled=True)] == [total["id"]]
    [label] = api.list("labels", only="misread", q="12.6")
    assert (label["text"], label["origin"]) == ("12.60", "reviewed")
    assert "not both" in api.refusal(f"crops/{total['id']}/correct", text="a", flag="blank")

    api.delete(f"documents/{document}")
    assert api.get(f"datasets/{dataset['id']}/counts")["words"] == 0


def test_a_data_sets_staff_class_and_expiry_can_be_set(api, owner, engineer, annotator):
    path = f"datasets/{make_dataset(owner).pk}"
    assert {person["id"] for person in api.get("people/staff")} == {owner.pk, engineer.pk}
    assert "staff.0" in api.refusal(f"{path}/give", staff=[annotator.pk])
    api.post(f"{path}/give", staff=[owner.pk, engineer.pk])
    api.post(f"{path}/reclassify", privacy="confidential")
    api.post(f"{path}/set-expiry", expires_at="2100-01-01T01:00+01:00")
    changed = api.get(path)
    assert sorted(changed["staff"]) == sorted([owner.pk, engineer.pk])
    assert (changed["privacy"], changed["expires_at"]) == ("confidential", "2100-01-01T00:00:00Z")


def test_a_pool_is_filled_by_id_by_invitation_and_from_a_table(api, annotator):
    pool = api.post("pools", name="Typists", pay_per_answer="0.002")["id"]
    api.patch(f"pools/{pool}", scripts=["Cyrl"])
    api.post(f"pools/{pool}/add-members", people=[annotator.pk])
    changed = api.get(f"pools/{pool}")
    assert (changed["scripts"], changed["pay_per_answer"]) == (["Cyrl"], "0.0020")
    assert [person["has_signed"] for person in api.list("people", pool=pool)] == [False]
    api.post(f"pools/{pool}/remove-member", person=annotator.pk)

    one = api.post("invitations", email="one@example.com", pools=[pool])
    assert api.client.get(one["link"]).status_code == 200
    table = upload("people.csv", f"email\ntwo@example.com\n{annotator.email}\n".encode())
    assert api.upload(f"pools/{pool}/invite", file=table)["added"] == 1
    api.delete(f"invitations/{one['id']}")
    assert [each["email"] for each in api.list("invitations", pool=pool)] == ["two@example.com"]


def test_a_revision_keeps_what_it_does_not_change(api):
    example = {"image": data_url(picture("12.50")), "caption": "An amount"}
    first = api.post(
        "templates", name="Sums", kind="transcribe", allowed_characters="0-2.", examples=[example]
    )
    second = api.post(f"templates/{first['id']}/revise", instructions="Type the amount.")
    assert (second["version"], second["allowed_characters"]) == (2, ".012")
    assert second["examples"] == first["examples"] != []
    assert [each["version"] for each in api.list("templates", name="Sums")] == [1, 2]
    assert first["id"] not in [each["id"] for each in api.list("templates")]
    api.post(f"templates/{second['id']}/archive")
    assert [each["id"] for each in api.list("templates", is_archived=True)] == [second["id"]]
    api.post(f"templates/{second['id']}/restore")
    assert api.list("templates", is_archived=True) == []


def test_a_job_is_started_steered_and_extended(api, owner):
    dataset, pool = make_dataset(owner), make_pool(make_user(Role.ANNOTATOR))
    make_page(dataset)
    settings = {"name": "Words", "dataset": dataset.pk, "pool": pool.pk}
    assert "target: Ensure" in api.refusal("jobs", **settings, target=99)
    outside = make_pool(is_outside=True)
    assert "public data only" in api.refusal("jobs", **settings | {"pool": outside.pk})
    job = api.post("jobs", **settings, budget="5")
    assert (job["stage"], job["progress"]["open"]) == ("running", 2)

    path = f"jobs/{job['id']}"
    api.patch(path, priority=3)
    api.post(f"{path}/pause")
    steered = api.get(path)
    assert (steered["priority"], steered["budget"], steered["stage"]) == (3, "5.00", "paused")
    api.post(f"{path}/resume")
    make_page(dataset, ["More"])
    assert api.get(f"{path}/new-words") == api.post(f"{path}/add-new-words") == {"count": 1}
    api.patch(path, pool=make_pool(make_user(Role.ANNOTATOR), scripts=["Latn"]).pk)
    make_page(dataset, ["Итого"], confidence=0.99).crops.update(script="Cyrl")
    assert api.get(f"{path}/left-out") == {"count": 1}
    assert api.list("jobs", is_paused=False)[0]["progress"]["tasks"] == 3


def test_a_dispute_is_decided_and_its_label_made_gold(api, world):
    job = world.job.pk
    [dispute] = api.list(f"jobs/{job}/disputes")
    assert f"{SECRET}s2" in [candidate["text"] for candidate in dispute["candidates"]]
    api.post(f"tasks/{dispute['task']}/decide", text="Mombasa")
    assert api.list(f"jobs/{job}/disputes") == []
    assert len(api.get(f"crops/{dispute['crop']}/answers")) == 2

    chosen = {"dataset": world.dataset.pk, "is_gold": True}
    assert api.post("labels/set-gold", **chosen, crops=[]) == {"count": 0}
    assert api.post("labels/set-gold", **chosen, q="mombasa") == {"count": 1}
    assert "Mombasa" in [gold["label"]["text"] for gold in api.list("gold", job=job)]


def test_disputes_go_back_to_the_workers(api, world):
    assert api.post(f"jobs/{world.job.pk}/ask-again") == {"count": 1}
    assert "no longer waiting" in api.refusal(f"tasks/{world.dispute.pk}/ask-again")


def test_suspect_gold_is_trusted_and_an_alert_dismissed(api, world):
    [suspect] = api.list("gold", is_suspect=True)
    api.post(f"gold/{suspect['id']}/trust")
    api.post(f"alerts/{world.alert.pk}/dismiss")
    assert api.list("gold", is_suspect=True) == api.list("alerts", is_open=True) == []


def test_workers_are_compared_paused_and_resumed(api, world):
    worker = world.worker.pk
    assert [each["counts"]["answers"] for each in api.list("workers")] == [2, 1]
    assert api.list("workers", last="2000-01-01") == []
    assert api.get(f"workers/{worker}/confusions") == [{"right": "", "typed": "1", "times": 1}]
    [standing] = api.list("standings", worker=worker)
    api.post(f"standings/{standing['id']}/pause")
    assert api.get(f"workers/{worker}")["is_paused"]
    api.post(f"standings/{standing['id']}/resume")
    assert api.list("standings", is_working=False) == []
