from django.urls import path

from dropturk.accounts.models import Role
from dropturk.web.exports import views
from dropturk.web.navigation import NavItem

app_name = "exports"
urlpatterns = [
    path("exports/", views.index, name="list"),
    path("exports/new/<int:dataset>/", views.new, name="new"),
    path("exports/<int:export>/", views.detail, name="detail"),
    path("exports/<int:export>/download/", views.download, name="download"),
    path("exports/<int:export>/delete/", views.delete, name="delete"),
]
NAV = [NavItem("Exports", "exports:list", [Role.ENGINEER], 50, "download")]
