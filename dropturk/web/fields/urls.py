from django.urls import path

from dropturk.datasets.models import BROWSING_ROLES
from dropturk.web.fields import labels, pages, runs, views
from dropturk.web.navigation import NavItem

app_name = "fields"
urlpatterns = [
    path("fields/", views.index, name="list"),
    path("fields/<int:template>/", views.detail, name="detail"),
    path("fields/<int:template>/scans/", views.use_for_scans, name="use_for_scans"),
    path("fields/<int:template>/datasets/<int:dataset>/", labels.of_dataset, name="labels"),
    path("fields/<int:template>/datasets/<int:dataset>/export/", labels.export, name="export"),
    path("fields/<int:template>/pages/<int:page>/", pages.detail, name="page"),
    path("fields/<int:template>/pages/<int:page>/take-back/", pages.take_back, name="take_back"),
    path("fields/<int:template>/runs/new/", runs.new, name="new_run"),
    path("fields/runs/<int:run>/", runs.detail, name="run"),
    path("fields/runs/<int:run>/cancel/", runs.cancel, name="cancel"),
    path("fields/runs/<int:run>/compare/", runs.compare, name="compare"),
    path("fields/runs/<int:run>/promote/", runs.promote, name="promote"),
    path("fields/runs/<int:run>/roll-back/", runs.roll_back, name="roll_back"),
    path("fields/runs/<int:run>/download/", runs.download, name="download"),
]
NAV = [NavItem("Fields", "fields:list", BROWSING_ROLES, 58, "list")]
