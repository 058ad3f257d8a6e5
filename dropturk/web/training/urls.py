from django.urls import path

from dropturk.accounts.models import Role
from dropturk.web.navigation import NavItem
from dropturk.web.training import views

app_name = "training"
urlpatterns = [
    path("training/", views.index, name="list"),
    path("training/new/", views.new, name="new"),
    path("training/<int:pk>/", views.detail, name="detail"),
    path("training/<int:pk>/cancel/", views.cancel, name="cancel"),
    path("training/<int:pk>/repeat/", views.repeat, name="repeat"),
    path("training/rules/new/", views.new_rule, name="new_rule"),
    path("training/rules/<int:pk>/delete/", views.delete_rule, name="delete_rule"),
]
NAV = [NavItem("Training", "training:list", [Role.ENGINEER], 55, "trend")]
