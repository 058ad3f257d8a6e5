from django.urls import path

from dropturk.web.navigation import NavItem
from dropturk.web.workbench import views

app_name = "workbench"
urlpatterns = [
    path("work/", views.job_list, name="list"),
    path("work/<int:pk>/", views.work, name="work"),
    path("work/<int:pk>/sync", views.sync, name="sync"),
]
NAV = [NavItem("Work", "workbench:list", views.WORKING_ROLES, 10, "keyboard")]
