from django.urls import path

from dropturk.web.datasets import documents, settings, views
from dropturk.web.navigation import NavItem

app_name = "datasets"
urlpatterns = [
    path("datasets/", views.index, name="list"),
    path("datasets/new/", views.new, name="new"),
    path("datasets/<int:dataset>/", views.detail, name="detail"),
    path("datasets/<int:dataset>/upload/", views.upload, name="upload"),
    path("datasets/<int:dataset>/settings/", settings.edit, name="settings"),
    path("datasets/documents/<int:document>/", documents.detail, name="document"),
    path("datasets/documents/<int:document>/withdraw/", documents.withdraw, name="withdraw"),
    path(
        "datasets/documents/<int:document>/cut-as-pages/",
        documents.cut_as_pages,
        name="cut_as_pages",
    ),
    path("datasets/pages/<int:page>/", documents.go_to_page, name="page"),
    path("datasets/pages/<int:page>/image", documents.image, name="image"),
]
NAV = [NavItem("Data sets", "datasets:list", views.ROLES, 20, "folder")]
