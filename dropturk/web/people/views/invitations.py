from allauth.account.utils import perform_login
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from dropturk.accounts import invitations
from dropturk.accounts.links import site_of
from dropturk.accounts.models import Invitation, Role
from dropturk.web.access import Request, requires
from dropturk.web.forms import posted, refusals
from dropturk.web.people.forms import InvitationForm, JoinForm
from dropturk.workflows import joining


@requires(Role.ADMIN, Role.MANAGER)
def invite(request: Request) -> HttpResponse:
    initial = {"pools": request.GET.getlist("pool")}
    form = InvitationForm(request.user, initial=initial, **posted(request))
    if form.is_valid():
        with refusals(form):
            invitation = invitations.invite(request.user, **form.cleaned_data)
            invitations.mail(invitation, site_of(request))
            return redirect("people:invitation", invitation.pk)
    return render(request, "people/invite.html", {"form": form})


@requires(Role.ADMIN, Role.MANAGER)
def detail(request: Request, pk: int) -> HttpResponse:
    invitation = get_object_or_404(Invitation.objects.visible_to(request.user), pk=pk)
    pools = invitations.pools_still_open(invitation)
    context = {
        "invitation": invitation,
        "link": site_of(request) + invitation.path,
        "pools": pools,
        "closed_pools": [pool for pool in invitation.pools.all() if pool not in pools],
    }
    return render(request, "people/invitation.html", context)


@requires(Role.ADMIN, Role.MANAGER)
@require_POST
def withdraw(request: Request, pk: int) -> HttpResponse:
    invitation = get_object_or_404(Invitation.objects.visible_to(request.user), pk=pk)
    invitations.withdraw(request.user, invitation)
    messages.success(request, f"The link for {invitation.email} no longer works.")
    return redirect("people:index")


@login_not_required
def join(request: HttpRequest, token: str) -> HttpResponse:
    invitation = Invitation.objects.opened_by(token).first()
    if invitation is None:
        return render(request, "people/join_closed.html", status=404)
    form = JoinForm(invitation, **posted(request))
    if form.is_valid():
        with refusals(form):
            return perform_login(request, joining.join(invitation, **form.cleaned_data))
    return render(request, "people/join.html", {"form": form, "invitation": invitation})
