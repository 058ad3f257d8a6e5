from django.urls import path

from dropturk.accounts.models import Role
from dropturk.web.jobs import views
from dropturk.web.navigation import NavItem

app_name = "jobs"
urlpatterns = [
    path("jobs/", views.index, name="list"),
    path("jobs/new/<int:dataset>/", views.new, name="new"),
    path("jobs/<int:job>/", views.detail, name="detail"),
    path("jobs/<int:job>/pause/", views.pause, name="pause"),
    path("jobs/<int:job>/resume/", views.resume, name="resume"),
]
NAV = [NavItem("Jobs", "jobs:list", [Role.MANAGER], 25, "list")]
