from django.urls import path, re_path

from dropturk.accounts.models import Role
from dropturk.web.navigation import NavItem
from dropturk.web.scans import batches, donations, fields, views

app_name = "scans"
urlpatterns = [
    path("scans/", views.index, name="list"),
    path("scans/download/", batches.download_many, name="download_many"),
    re_path(r"^scans/fields\.(?P<form>csv|json)$", fields.download, name="download_fields"),
    path("scans/find-fields/", fields.find_again, name="find_fields"),
    path("scans/batches/<int:batch>/", batches.detail, name="batch"),
    path("scans/batches/<int:batch>/delete/", batches.delete, name="delete_batch"),
    path("scans/<int:scan>/", views.detail, name="detail"),
    path("scans/<int:scan>/pages/<int:number>/image", views.image, name="image"),
    path("scans/<int:scan>/pages/<int:number>/correct/", views.correct, name="correct"),
    path("scans/<int:scan>/download/<slug:result>/", views.download, name="download"),
    path("scans/<int:scan>/fields/", fields.correct, name="fields"),
    path("scans/<int:scan>/delete/", views.delete, name="delete"),
    path("scans/<int:scan>/donate/", donations.donate, name="donate"),
    path("scans/<int:scan>/withdraw/", donations.withdraw, name="withdraw"),
    path("search/", views.find, name="search"),
    path("donations/", donations.programme, name="donations"),
]
NAV = [
    NavItem("Scans", "scans:list", [Role.SCAN_USER], 70, "scan"),
    NavItem("Search", "scans:search", [Role.SCAN_USER], 75, "search"),
    NavItem("Donations", "scans:donations", [Role.MANAGER], 48, "upload"),
]
