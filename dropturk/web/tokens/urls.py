from django.urls import path

from dropturk.tokens.models import TOKEN_ROLES
from dropturk.web.navigation import NavItem
from dropturk.web.tokens import views

app_name = "tokens"
urlpatterns = [
    path("tokens/", views.index, name="list"),
    path("tokens/<int:pk>/revoke/", views.revoke, name="revoke"),
]
NAV = [NavItem("API", "tokens:list", TOKEN_ROLES, 90, "key")]
