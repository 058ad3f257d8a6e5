"""Each package under `web` is an area of the site, with its own `urls.py` and namespace."""

from django.urls import include, path

from dropturk.web.navigation import areas
from dropturk.web.workbench import urls as workbench

# Routes are tried in order, and most requests are the workbench's.
others = [area for area in areas() if area is not workbench]
urlpatterns = [path("", include(area)) for area in [workbench, *others]]
