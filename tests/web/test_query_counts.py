"""Each page is pinned to a number of queries, in `query_counts.json`.

After a change that needs another query, `PIN_QUERIES=1 pytest` on this file writes the new numbers.
"""

import json
import os
from pathlib import Path

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from dropturk.accounts.privacy import Privacy
from dropturk.jobs.actions.templating import all_templates
from tests.access.table import ROUTES
from tests.access.world import World

PINS = Path(__file__).with_name("query_counts.json")
# These ask about each running job, pool, training rule or kind of subject that they list.
ASK_ABOUT_EACH = {
    "home:home",
    "notifications:list",
    "workbench:list",
    "jobs:new",
    "training:list",
    "audit:log",
}


@pytest.fixture
def world(db, client):
    """The second of two, so that no list is empty."""
    world = World(Privacy.CONFIDENTIAL, World(Privacy.CONFIDENTIAL).owner)
    all_templates()  # Or the first page to ask would make the stock ones.
    client.force_login(world.owner)
    return world


def count_queries(client, world):
    counts = {}
    for route in ROUTES:
        if "get" in route.methods and route.roles != "open" and not route.is_api:
            with CaptureQueriesContext(connection) as queries:
                response = client.get(route.url(world))
            if response.status_code == 200:
                counts[route.name] = len(queries)
    return counts


def test_each_page_takes_its_pinned_number_of_queries_however_long_its_lists(client, world):
    counts = count_queries(client, world)
    if os.environ.get("PIN_QUERIES"):
        PINS.write_text(json.dumps(counts, indent=2, sort_keys=True) + "\n")
    assert counts == json.loads(PINS.read_text())

    World(Privacy.CONFIDENTIAL, world.owner)
    later = count_queries(client, world)
    assert {name for name in counts if later.get(name, 0) > counts[name]} <= ASK_ABOUT_EACH
