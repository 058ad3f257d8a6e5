from django.urls import include, path, re_path
from rest_framework.routers import SimpleRouter

from dropturk.api.errors import no_such_route
from dropturk.api.reference import SchemaDocument, reference

ROUTES = {
    "schema": SchemaDocument,
}

router = SimpleRouter(trailing_slash=False)
for prefix, routes in ROUTES.items():
    router.register(prefix, routes, basename=prefix)

app_name = "api"
urlpatterns = [
    path("v1/", include(router.urls)),
    path("v1/reference", reference, name="reference"),
    re_path("", no_such_route, name="no_such_route"),
]
