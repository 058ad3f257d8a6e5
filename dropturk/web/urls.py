"""Each package under `web` is an area of the site, with its own `urls.py` and namespace."""

from importlib import import_module
from pathlib import Path

from django.urls import include, path

AREAS = [
    import_module(f"{__package__}.{urls.parent.name}.urls")
    for urls in sorted(Path(__file__).parent.glob("*/urls.py"))
]

urlpatterns = [path("", include(area)) for area in AREAS]
