from django.urls import path

from dropturk.accounts.models import Role
from dropturk.web.navigation import NavItem
from dropturk.web.review import labels, queue

app_name = "review"
urlpatterns = [
    path("review/", queue.index, name="list"),
    path("review/jobs/<int:job>/", queue.queue, name="queue"),
    path("review/jobs/<int:job>/ask-again/", queue.ask_all_again, name="ask_all_again"),
    path("review/jobs/<int:job>/accept/", queue.accept_majorities, name="accept_majorities"),
    path("review/decisions/<int:decision>/take-back/", labels.take_back, name="take_back"),
    path("review/tasks/<int:task>/", queue.decide, name="decide"),
    path("review/jobs/<int:job>/gold/", queue.gold, name="gold"),
    path("review/gold/<int:gold>/trust/", queue.trust_gold, name="trust_gold"),
    path("review/datasets/<int:dataset>/", labels.search, name="search"),
    path("review/datasets/<int:dataset>/gold/", labels.set_gold, name="set_gold"),
    path("review/labels/<int:crop>/", labels.detail, name="label"),
]
NAV = [NavItem("Review", "review:list", [Role.MANAGER], 30, "check")]
