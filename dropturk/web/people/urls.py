from django.urls import path

from dropturk.accounts.models import Role
from dropturk.web.navigation import NavItem
from dropturk.web.people.views import invitations, nda, people, pools

app_name = "people"
urlpatterns = [
    path("account/", people.account, name="account"),
    path("people/", people.index, name="index"),
    path("people/<int:pk>/", people.person, name="person"),
    path("people/<int:pk>/change/", people.change, name="change"),
    path("people/<int:pk>/reset-link/", people.reset_link, name="reset_link"),
    path("people/<int:pk>/put-back/", people.put_back, name="put_all_back"),
    path("people/<int:pk>/put-back/<int:invitee>/", people.put_back, name="put_back"),
    path("people/invite/", invitations.invite, name="invite"),
    path("people/invitations/<int:pk>/", invitations.detail, name="invitation"),
    path("people/invitations/<int:pk>/withdraw/", invitations.withdraw, name="withdraw"),
    path("join/<str:token>/", invitations.join, name="join"),
    path("pools/", pools.index, name="pools"),
    path("pools/new/", pools.create, name="new_pool"),
    path("pools/<int:pk>/", pools.detail, name="pool"),
    path("pools/<int:pk>/edit/", pools.edit, name="edit_pool"),
    path("pools/<int:pk>/add/", pools.add, name="add_members"),
    path("pools/<int:pk>/remove/", pools.remove, name="remove_member"),
    path("pools/<int:pk>/invite/", pools.invite_table, name="invite_table"),
    path("pools/<int:pk>/invitations.csv", pools.invitation_links, name="invitation_links"),
    path("nda/", nda.current, name="nda"),
    path("nda/publish/", nda.publish, name="publish_nda"),
    path("nda/<int:pk>/", nda.version, name="nda_version"),
]
NAV = [
    NavItem("People", "people:index", [Role.ADMIN, Role.MANAGER], 80, "people"),
    NavItem("Pools", "people:pools", [Role.ADMIN, Role.MANAGER], 82, "pool"),
    NavItem("NDA", "people:nda", set(Role) - {Role.SCAN_USER}, 84, "lock"),
]
