from django.urls import path

from dropturk.accounts.models import Role
from dropturk.web.crowds import batches, campaigns, held, working
from dropturk.web.navigation import NavItem

app_name = "crowds"
urlpatterns = [
    path("crowds/", campaigns.index, name="index"),
    path("crowds/jobs/<int:job>/", campaigns.campaign, name="campaign"),
    path("crowds/jobs/<int:job>/stop/", campaigns.stop, name="stop"),
    path("crowds/jobs/<int:job>/new-link/", campaigns.replace_link, name="replace_link"),
    path("crowds/jobs/<int:job>/give-back/", campaigns.give_back, name="give_back"),
    path("crowds/jobs/<int:job>/held/", held.held, name="held"),
    path("crowds/batches/<int:visit>/", batches.detail, name="batch"),
    # Open to anyone who has the campaign's key or a visit's signed token.
    path("crowd/<uuid:key>/", working.enter, name="enter"),
    path("crowd/work/<str:token>/", working.work, name="work"),
    path("crowd/work/<str:token>/sync", working.sync, name="sync"),
    path("crowd/work/<str:token>/done/", working.done, name="done"),
]
NAV = [NavItem("Crowds", "crowds:index", [Role.MANAGER], 45, "globe")]
