from unittest.mock import Mock

import pytest

from dropturk.config.celery import QUEUES, app
from dropturk.ops.schedule import Scheduler, scheduled_tasks


@pytest.fixture
def task(db):
    task = Mock()
    task.name = "sweep"
    return task


def test_any_number_of_schedulers_send_a_task_once_a_period(task):
    schedulers = [Scheduler({task: 20}) for _ in range(3)]
    for second in range(100):
        for drift, scheduler in enumerate(schedulers):
            scheduler.tick(second + drift / 3)
    assert task.apply_async.call_count == 5


def test_a_task_that_could_not_be_sent_is_tried_again_in_its_period(task):
    task.apply_async.side_effect = [ConnectionError, None]
    scheduler = Scheduler({task: 3600})
    with pytest.raises(ConnectionError):
        scheduler.tick(0)
    scheduler.tick(5)
    scheduler.tick(6)
    assert task.apply_async.call_count == 2


def test_every_task_goes_to_a_queue_that_a_worker_reads():
    ours = [name for name in app.tasks if name.startswith("dropturk.")]
    queues = {name: app.amqp.router.route({}, name)["queue"].name for name in ours}
    assert set(queues.values()) <= set(QUEUES)
    assert queues["dropturk.datasets.tasks.cut_document"] == "ocr"
    assert queues["dropturk.base.tasks.resend_overdue"] == "housekeeping"
    assert {task.name for task in scheduled_tasks()} <= set(ours)
