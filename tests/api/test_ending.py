from dropturk.datasets.models import Label
from tests.api.client import Api
from tests.factories import make_page, make_pool
from tests.jobs.crew import answer, start, words
from tests.web.managing import disputed_job


def test_a_job_is_handed_over_ended_and_archived(manager, dataset):
    job, _ = disputed_job(dataset, words(2))
    api, path, pool = Api(manager), f"jobs/{job.pk}", make_pool()

    api.patch(path, pool=pool.pk)
    assert api.get(path)["pool"] == pool.pk
    assert api.post(f"{path}/accept-majorities") == {"count": 0}
    assert api.send("patch", path, {"is_archived": True}).status_code == 400
    assert api.send("delete", path).status_code == 400
    api.post(f"{path}/end")
    ended = api.get(path)
    assert (ended["stage"], ended["progress"]["tasks"]) == ("ended", 0)
    api.patch(path, is_archived=True)
    assert api.list("jobs", is_archived=False) == []

    unworked, _ = start(dataset)
    api.delete(f"jobs/{unworked.pk}")
    assert [each["id"] for each in api.list("jobs")] == [job.pk]


def test_a_turn_that_is_sent_twice_is_made_once_and_can_be_taken_back(manager, dataset):
    crop = make_page(dataset, ["Total"]).crops.get()
    job, (worker,) = start(dataset, 1, overlap=1)
    answer(worker, job)
    api, path = Api(manager), f"crops/{crop.pk}"

    for _ in range(2):
        api.post(f"{path}/correct", flag="misoriented", turn=90, seen_rotation=0)
        turned = api.get(path)
        assert (turned["rotation"], turned["label"]) == (90, None)
    api.post(f"{path}/take-back")
    assert api.get(path)["rotation"] == 0
    assert Label.objects.get().text == "Total"
    assert "neither reviewed nor imported" in api.refusal(f"{path}/take-back")
