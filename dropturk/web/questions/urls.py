from django.urls import path

from dropturk.accounts.models import Role
from dropturk.web.navigation import NavItem
from dropturk.web.questions import views

app_name = "questions"
urlpatterns = [
    path("questions/", views.index, name="list"),
    path("questions/<int:pk>/answer/", views.answer, name="answer"),
    path("questions/<int:pk>/decide/", views.decide, name="decide"),
    path("questions/<int:pk>/example/", views.make_example, name="example"),
]
NAV = [NavItem("Questions", "questions:list", [Role.MANAGER], 32, "question")]
