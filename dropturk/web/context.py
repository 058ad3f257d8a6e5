from django.conf import settings
from django.http import HttpRequest


def installation(request: HttpRequest) -> dict[str, object]:
    return {
        "is_demo": settings.IS_DEMO,
        "has_site_url": bool(settings.SITE_URL),
        "has_mail": settings.HAS_MAIL,
        "oidc_name": settings.OIDC_URL and settings.OIDC_NAME,
    }
