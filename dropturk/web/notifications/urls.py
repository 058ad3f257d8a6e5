from django.urls import path

from dropturk.web.navigation import NavItem
from dropturk.web.notifications import views

app_name = "notifications"
urlpatterns = [
    path("notifications/", views.index, name="list"),
    path("notifications/count", views.count, name="count"),
    path("notifications/mail/", views.set_mail, name="mail"),
]
NAV = [
    NavItem(
        "Notifications",
        "notifications:list",
        views.NOTIFIED_ROLES,
        15,
        "bell",
        count_url_name="notifications:count",
    )
]
