from django.urls import path

from dropturk.accounts.models import Role
from dropturk.web.models import comparisons, prereading, production, views
from dropturk.web.navigation import NavItem

app_name = "models"
urlpatterns = [
    path("models/", views.index, name="list"),
    path("models/upload/", views.upload, name="upload"),
    path("models/engines/", views.add_engine, name="add_engine"),
    path("models/production/", production.by_week, name="production"),
    path("models/<int:pk>/", views.detail, name="detail"),
    path("models/<int:pk>/promote/", views.promote, name="promote"),
    path("models/<int:pk>/roll-back/", views.roll_back, name="roll_back"),
    path("models/<int:pk>/assign/", views.assign, name="assign"),
    path("models/<int:pk>/download/", views.download, name="download"),
    path("models/pre-reading/", prereading.index, name="prereadings"),
    path("models/pre-reading/<int:dataset>/", prereading.detail, name="prereading"),
    path("models/comparisons/", comparisons.index, name="comparisons"),
    path("models/comparisons/<int:pk>/", comparisons.detail, name="comparison"),
]
NAV = [NavItem("Models", "models:list", [Role.ENGINEER], 60, "model")]
