"""What a web server counts itself. Its processes add their counts up through a folder."""

import os

from prometheus_client import Histogram
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

REQUEST_SECONDS = Histogram(
    "dropturk_request_seconds",
    "How long this web server took to answer.",
    ["route", "status"],
    buckets=[0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10],
    registry=None,
)


def own_counts() -> Collector:
    is_shared = "PROMETHEUS_MULTIPROC_DIR" in os.environ
    return MultiProcessCollector(None) if is_shared else REQUEST_SECONDS
