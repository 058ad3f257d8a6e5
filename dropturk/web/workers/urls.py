from django.urls import path

from dropturk.accounts.models import Role
from dropturk.web.navigation import NavItem
from dropturk.web.workers import views

app_name = "workers"
urlpatterns = [
    path("workers/", views.index, name="list"),
    path("workers/<int:worker>/", views.detail, name="detail"),
    path("workers/<int:worker>/jobs/<int:job>/pause/", views.pause, name="pause"),
    path("workers/<int:worker>/jobs/<int:job>/resume/", views.resume, name="resume"),
    path("workers/<int:worker>/jobs/<int:job>/practice/", views.practice, name="practice"),
]
NAV = [NavItem("Workers", "workers:list", [Role.MANAGER], 35, "people")]
