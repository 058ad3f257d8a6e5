from django.http import HttpResponse
from django.shortcuts import render

from dropturk.accounts.models import Role
from dropturk.web.access import Request, requires
from dropturk.web.home.guide import prompts_for, tiles_for


@requires(*Role)
def home(request: Request) -> HttpResponse:
    context = {"prompts": list(prompts_for(request.user)), "sections": tiles_for(request.user)}
    return render(request, "home/home.html", context)
