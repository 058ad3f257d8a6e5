"""Each package under `web` is an area of the site, with its own `urls.py` and namespace."""

from django.urls import include, path

from dropturk.web.navigation import areas

urlpatterns = [path("", include(area)) for area in areas()]
