from django.urls import path

from dropturk.accounts.models import Role
from dropturk.web.navigation import NavItem
from dropturk.web.task_templates import views

app_name = "task_templates"
urlpatterns = [
    path("templates/", views.template_list, name="list"),
    path("templates/new/", views.new, name="new"),
    path("templates/<int:pk>/", views.detail, name="detail"),
    path("templates/<int:pk>/edit/", views.edit, name="edit"),
    path("templates/<int:pk>/copy/", views.copy, name="copy"),
    path("templates/<int:pk>/archive/", views.archive, name="archive"),
    path("templates/<int:pk>/preview/", views.preview, name="preview"),
    path("templates/<int:pk>/preview/sync", views.preview_sync, name="preview_sync"),
    path("templates/palette/<int:dataset>/", views.palette, name="palette"),
]
NAV = [NavItem("Templates", "task_templates:list", [Role.MANAGER], 40, "template")]
