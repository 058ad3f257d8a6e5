from django.urls import path

from dropturk.accounts.models import Role
from dropturk.web.audit import views
from dropturk.web.navigation import NavItem

app_name = "audit"
urlpatterns = [
    path("audit/", views.log, name="log"),
    path("audit/log.csv", views.export, name="export"),
    path("audit/documents/<int:document>/", views.seen_by, name="document"),
]
NAV = [NavItem("Audit log", "audit:log", [Role.ADMIN], 86, "clock")]
