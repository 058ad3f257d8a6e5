from django.urls import path

from dropturk.accounts.models import Role
from dropturk.web.home import monitoring, views
from dropturk.web.navigation import NavItem

app_name = "home"
urlpatterns = [
    path("", views.home, name="home"),
    path("healthz", monitoring.health, name="health"),
    path("readyz", monitoring.readiness, name="readiness"),
    path("metrics", monitoring.metrics, name="metrics"),
]
NAV = [NavItem("Home", "home:home", list(Role), 0, "home")]
