"""What an installation holds, as the documented API tells it.

The same code reads the released version, to record what was there, and today's, to compare.
"""

import hashlib

from django.test import Client

LISTS = [
    "alerts",
    "batches",
    "campaigns",
    "crops",
    "datasets",
    "documents",
    "exports",
    "gold",
    "jobs",
    "label-imports",
    "labels",
    "pages",
    "people",
    "pools",
    "scan-pages",
    "scans",
    "standings",
    "tasks",
    "templates",
    "workers",
]
# What else is fetched for each row of a list. A file is recorded by its checksum.
DETAILS = {
    "crops": ["answers", "image"],
    "exports": ["download"],
    "pages": ["image"],
    "scan-pages": ["image"],
    "scans": ["download"],
}
SEARCHED_FOR = "Café"


def contents(token):
    client = Client(headers={"Authorization": f"Bearer {token}"})

    def fetch(path):
        response = client.get(f"/api/v1/{path}")
        assert response.status_code == 200, (path, response.content)
        if response["Content-Type"] == "application/json":
            return response.json()
        return hashlib.sha256(response.getvalue()).hexdigest()

    found = {name: fetch(f"{name}?limit=1000")["results"] for name in LISTS}
    for name, details in DETAILS.items():
        for row in found[name]:
            row |= {detail: fetch(f"{name}/{row['id']}/{detail}") for detail in details}
    for template in found["templates"]:
        template["examples"] = [
            hashlib.sha256(f"{example['caption']}{example['image']}".encode()).hexdigest()
            for example in template["examples"]
        ]
    found["search"] = fetch(f"scans/search?q={SEARCHED_FOR}")["results"]
    return found
