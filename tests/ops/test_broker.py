from concurrent.futures import ThreadPoolExecutor
from queue import Empty

import pytest
from kombu import Connection

from dropturk.ops.broker import Transport


@pytest.fixture
def connect(tmp_path):
    return lambda: Connection(transport=Transport, transport_options={"folder": tmp_path})


def drain(connection):
    queue, received = connection.SimpleQueue("ocr", no_ack=True), []
    while True:
        try:
            received.append(queue.get_nowait().payload)
        except Empty:
            return received


def test_racing_readers_get_each_message_once_and_in_order(connect):
    sender = connect().SimpleQueue("ocr")
    for number in range(100):
        sender.put(number)
    with ThreadPoolExecutor() as pool:
        shares = list(pool.map(drain, [connect() for _ in range(4)]))
    assert sorted(number for share in shares for number in share) == list(range(100))
    assert all(share == sorted(share) for share in shares)


def test_a_half_written_message_does_not_block_the_queue(connect, tmp_path):
    connect().SimpleQueue("ocr").put("whole")
    (tmp_path / "ocr" / "0-cut-short.json").write_text('{"body": ')
    assert drain(connect()) == ["whole"]
