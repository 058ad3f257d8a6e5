from django.urls import path

from dropturk.tokens.models import TOKEN_ROLES
from dropturk.web.navigation import NavItem
from dropturk.web.webhooks import views

app_name = "webhooks"
urlpatterns = [
    path("webhooks/", views.index, name="list"),
    path("webhooks/<int:pk>/", views.detail, name="detail"),
    path("webhooks/<int:pk>/test/", views.send_test, name="test"),
    path("webhooks/<int:pk>/switch/", views.switch, name="switch"),
    path("webhooks/<int:pk>/delete/", views.delete, name="delete"),
    path("webhooks/deliveries/<int:pk>/resend/", views.resend, name="resend"),
    path("webhooks/allowed/", views.origins, name="origins"),
    path("webhooks/allowed/<int:pk>/remove/", views.remove_origin, name="remove_origin"),
]
NAV = [NavItem("Webhooks", "webhooks:list", TOKEN_ROLES, 91, "globe")]
