from django.http import HttpResponse
from django.shortcuts import render

from dropturk.web.access import Request


def home(request: Request) -> HttpResponse:
    return render(request, "home/home.html")
