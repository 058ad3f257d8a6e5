from dropturk.accounts.models import Role
from dropturk.jobs.actions import create_job
from dropturk.jobs.answering import submit
from dropturk.jobs.kinds.protocol import Reply
from dropturk.jobs.kinds.stock import word_transcription
from dropturk.jobs.leasing import Supply, lease
from tests.factories import make_page, make_pool, make_user


def test_three_answers_become_one_label(manager, dataset):
    crop = make_page(dataset, ["Total"]).crops.get()
    workers = [make_user(Role.ANNOTATOR) for _ in range(3)]
    pool = make_pool(*workers)
    job = create_job(manager, dataset, word_transcription(), pool, name="Words", overlap=3)

    for worker, text in zip(workers, ["0012", "0O12", "0012"], strict=True):
        [item] = lease(worker, job, 10).items
        submit(worker, job, [Reply(item["lease"], text)] * 2)

    assert crop.label.text == "0012"
    assert job.answers.count() == 3
    assert lease(workers[0], job, 10).supply == Supply.FINISHED
