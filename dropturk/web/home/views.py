from django.conf import settings
from django.core.cache import cache
from django.http import HttpResponse
from django.shortcuts import render

from dropturk.accounts.models import Role
from dropturk.web.access import Request, requires
from dropturk.web.home.guide import prompts_for, tiles_for

# In the cache, for as long as the demo is making its sample data.
DEMO_UNFINISHED = "demo-unfinished"


@requires(*Role)
def home(request: Request) -> HttpResponse:
    context = {
        "is_filling": settings.IS_DEMO and DEMO_UNFINISHED in cache,
        "prompts": list(prompts_for(request.user)),
        "sections": tiles_for(request.user),
    }
    return render(request, "home/home.html", context)
