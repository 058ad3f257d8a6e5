from allauth.account.urls import urlpatterns as account_routes
from django.conf import settings
from django.urls import include, path

# There is no open sign-up, and an account keeps the address that it was invited under.
OFFERED = ("login", "logout", "inactive", "reauthenticate", "change_password", "set_password")


def is_offered(route_name: str) -> bool:
    name = route_name.removeprefix("account_")
    return name in OFFERED or name.startswith("reset_password")


urlpatterns = [
    path("accounts/", include([route for route in account_routes if is_offered(route.name)])),
    path("accounts/2fa/", include("allauth.mfa.urls")),
    path("api/", include("dropturk.api.urls")),
    path("", include("dropturk.web.urls")),
]
if settings.OIDC_URL:
    oidc_routes = include("allauth.socialaccount.providers.openid_connect.urls")
    urlpatterns.append(path("accounts/", oidc_routes))
