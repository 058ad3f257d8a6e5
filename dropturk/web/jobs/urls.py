from django.urls import path

from dropturk.accounts.models import Role
from dropturk.web.jobs import controls, views
from dropturk.web.navigation import NavItem

app_name = "jobs"
urlpatterns = [
    path("overview/", views.overview, name="overview"),
    path("jobs/", views.index, name="list"),
    path("jobs/new/", controls.choose_dataset, name="start"),
    path("jobs/new/<int:dataset>/", controls.new, name="new"),
    path("jobs/<int:job>/", views.detail, name="detail"),
    path("jobs/<int:job>/settings/", controls.settings, name="settings"),
    path("jobs/<int:job>/new-words/", controls.new_words, name="new_words"),
    path("jobs/<int:job>/pause/", controls.pause, name="pause"),
    path("jobs/<int:job>/resume/", controls.resume, name="resume"),
    path("jobs/<int:job>/workforce/", controls.change_workforce, name="workforce"),
    path("jobs/<int:job>/end/", controls.end, name="end"),
    path("jobs/<int:job>/archive/", controls.archive, name="archive"),
    path("jobs/<int:job>/delete/", controls.delete, name="delete"),
    path("alerts/<int:alert>/dismiss/", controls.dismiss, name="dismiss"),
]
NAV = [
    NavItem("Overview", "jobs:overview", [Role.MANAGER], 5, "chart"),
    NavItem("Jobs", "jobs:list", [Role.MANAGER], 25, "list"),
]
