from django.urls import path

from dropturk.accounts.models import Role
from dropturk.web.endpoints import views
from dropturk.web.navigation import NavItem

app_name = "endpoints"
urlpatterns = [
    path("endpoints/", views.index, name="list"),
    path("endpoints/new/<slug:protocol>/", views.new, name="new"),
    path("endpoints/<int:pk>/", views.detail, name="detail"),
    path("endpoints/images/<str:token>", views.image, name="image"),
]
NAV = [NavItem("Endpoints", "endpoints:list", [Role.ADMIN], 61, "globe")]
