from django.urls import path

from dropturk.accounts.models import Role
from dropturk.web.my_work import views
from dropturk.web.navigation import NavItem

app_name = "my_work"
urlpatterns = [
    path("my-work/", views.index, name="index"),
    path("my-work/statements/<int:pk>/", views.statement, name="statement"),
    path("my-work/answers/<int:pk>/contest/", views.contest, name="contest"),
]
NAV = [NavItem("My work", "my_work:index", [Role.ANNOTATOR], 12, "trend")]
