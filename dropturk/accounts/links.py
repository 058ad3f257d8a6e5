from django.conf import settings
from django.http import HttpRequest


def site_of(request: HttpRequest) -> str:
    """What a link starts with if it is to work for somebody else."""
    return settings.SITE_URL or request.build_absolute_uri("/").rstrip("/")
