from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string

from dropturk.accounts import actions
from dropturk.accounts.models import Nda, Role
from dropturk.web.access import Request, requires
from dropturk.web.forms import posted, refusals
from dropturk.web.paging import paginate
from dropturk.web.people.forms import PublishForm, SignForm


@requires(*Role)
def current(request: Request) -> HttpResponse:
    nda = Nda.current()
    form = SignForm(initial={"nda": nda}, **posted(request))
    if form.is_valid():
        # A refusal reloads the page, so that the text and the form are of one version.
        actions.sign_nda(request.user, form.cleaned_data["nda"], form.cleaned_data["signed_name"])
        messages.success(request, "Thank you. You have signed the NDA.")
        return redirect("home:home")
    context = {
        "nda": nda,
        "form": form,
        "signature": request.user.signatures.in_force().first(),
        "versions": versions_for(request).order_by("-pk").defer("text"),
    }
    return render(request, "people/nda.html", context)


def versions_for(request: Request) -> QuerySet[Nda]:
    if request.user.has_role(Role.ADMIN):
        return Nda.objects.all()
    return Nda.objects.filter(pk__in=request.user.signatures.values("nda"))


@requires(*Role)
def version(request: Request, pk: int) -> HttpResponse:
    nda = get_object_or_404(versions_for(request), pk=pk)
    signatures = nda.signatures.select_related("user").order_by("-pk")
    if not request.user.has_role(Role.ADMIN):
        signatures = signatures.filter(user=request.user)
    context = {
        "nda": nda,
        "is_current": nda == Nda.current(),
        "page": paginate(request, signatures),
    }
    return render(request, "people/nda_version.html", context)


@requires(Role.ADMIN)
def publish(request: Request) -> HttpResponse:
    nda = Nda.current()
    initial = {"text": nda.text, "valid_days": nda.valid_days} if nda else {"text": starter_text()}
    form = PublishForm(initial=initial, **posted(request))
    if form.is_valid():
        with refusals(form):
            published = actions.publish_nda(request.user, **form.cleaned_data)
            messages.success(request, f"{published} is published.")
            return redirect("people:nda")
    return render(request, "people/nda_publish.html", {"form": form, "nda": nda})


def starter_text() -> str:
    return render_to_string("people/starter_nda.txt")
