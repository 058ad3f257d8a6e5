from django.urls import path

from dropturk.accounts.models import Role
from dropturk.web.home import views
from dropturk.web.navigation import NavItem

app_name = "home"
urlpatterns = [
    path("", views.home, name="home"),
    path("healthz", views.health, name="health"),
]
NAV = [NavItem("Home", "home:home", list(Role), 0, "home")]
