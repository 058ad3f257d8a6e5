from django.test import Client

from dropturk.accounts.privacy import Privacy
from tests.factories import make_dataset, make_page
from tests.marketplaces.helpers import TERMS, Visitor


def link_job(api, owner, readings):
    dataset = make_dataset(owner, privacy=Privacy.PUBLIC)
    make_page(dataset, readings)
    offered = api.get(f"datasets/{dataset.pk}/workforces")
    [pool] = [each["pool"] for each in offered if each["service"] == "link"]
    return api.post("jobs", name="Words", dataset=dataset.pk, pool=pool, overlap=1)["id"]


def test_an_open_link_is_priced_launched_paid_and_stopped(api, owner):
    terms = TERMS | {"job": link_job(api, owner, ["one", "two", "six", "ten"]), "reward": "0.50"}
    assert "needs a budget cap" in api.refusal("campaigns", **terms, budget=None)
    assert api.post("campaigns/quote", **terms, budget="5")["batches"] == 2
    assert api.list("campaigns") == []
    campaign = api.post("campaigns", **terms, budget="5")

    for verdict, body in {"approve": {}, "reject": {"reason": "Nothing was typed."}}.items():
        visitor = Visitor(campaign["url"], post=True)
        visitor.work()
        [batch] = api.list("batches", reference=visitor.code.lower())
        api.post(f"batches/{batch['id']}/{verdict}", **body)
    assert [batch["status"] for batch in api.list("batches")] == ["approved", "rejected"]
    assert api.get(f"jobs/{terms['job']}")["progress"]["spent"] == "0.500000"

    api.post(f"campaigns/{campaign['id']}/replace-link")
    assert Client().get(campaign["url"]).status_code == 404
    api.post(f"campaigns/{campaign['id']}/stop")
    assert api.list("campaigns", is_live=True) == []


def test_held_words_are_released_only_by_name_or_given_back(api, owner):
    job = f"jobs/{link_job(api, owner, ['one@example.com', 'Total', 'two@example.com'])}"
    first, second = api.list(f"{job}/holds")
    assert first["crop"]["reading"] == "one@example.com"
    assert "Name the crops" in api.refusal(f"{job}/release")
    assert api.post(f"{job}/release", crops=[first["crop"]["id"]]) == {"count": 1}
    assert api.list(f"{job}/holds") == [second]
    assert api.post(f"{job}/give-back", only_held=True) == {"count": 1}
    assert api.get(job)["progress"]["open"] == 2


def test_terms_keep_to_the_bounds_on_the_model(api, owner):
    terms = TERMS | {"job": link_job(api, owner, ["one"]), "budget": "5"}
    assert "2000" in api.refusal("campaigns", **terms | {"size": 2001})
    assert "reward" in api.refusal("campaigns", **terms | {"reward": "-1"})
