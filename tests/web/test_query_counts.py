from django.db import connection
from django.test.utils import CaptureQueriesContext

from dropturk.accounts.privacy import Privacy
from tests.access.table import ROUTES
from tests.access.world import World

MOST_QUERIES = 18


def test_no_page_takes_more_than_its_share_of_queries(db, client):
    world, counts = World(Privacy.CONFIDENTIAL), {}
    client.force_login(world.owner)
    for route in ROUTES:
        if "get" in route.methods and route.roles != "open" and not route.is_api:
            with CaptureQueriesContext(connection) as queries:
                response = client.get(route.url(world))
            if response.status_code == 200:
                counts[route.name] = len(queries)
    assert len(counts) > 40
    assert {name: count for name, count in counts.items() if count > MOST_QUERIES} == {}
