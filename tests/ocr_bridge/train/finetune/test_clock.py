import pytest

from ocr_bridge.train.finetune import clock
from ocr_bridge.train.finetune.checkpoint import Position


@pytest.mark.parametrize("position", [Position(""), Position("", 0.5, 3000, 300)])
def test_learning_stops_in_time_to_finish_even_after_a_crash(monkeypatch, position):
    now = 1003.0
    monkeypatch.setattr(clock.time, "monotonic", lambda: now)
    timer = clock.Clock(started=1000, minutes=10, steps=None)
    now += 40  # Loading the labels counts too.
    timer.begin(position)
    while position.progress < 1:
        now += 0.1
        timer.tick(position, most_steps=10**6)
    assert 582 < position.seconds < 589


def test_a_run_on_few_labels_ends_early():
    timer, position = clock.Clock(clock.time.monotonic(), minutes=10, steps=None), Position("")
    while position.progress < 1:
        timer.tick(position, most_steps=100)
    assert position.steps == 100
