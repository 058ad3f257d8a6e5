from allauth.account.decorators import reauthentication_required
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from dropturk.accounts.links import site_of
from dropturk.tokens import actions
from dropturk.tokens.models import TOKEN_ROLES, Token
from dropturk.web.access import Request, requires
from dropturk.web.forms import posted, refusals
from dropturk.web.tokens.forms import TokenForm


# A token outlives the session, so a browser that was left open is not enough to make one.
@requires(*TOKEN_ROLES)
@reauthentication_required(allow_get=True)
def index(request: Request) -> HttpResponse:
    form = TokenForm(request.user, **posted(request))
    if form.is_valid():
        with refusals(form):
            token, secret = actions.create_token(request.user, **form.cleaned_data)
            made = {"token": token, "secret": secret, "site": site_of(request)}
            return render(request, "tokens/made.html", made)
    tokens = Token.objects.visible_to(request.user).select_related("owner").order_by("-pk")
    return render(request, "tokens/list.html", {"form": form, "tokens": tokens})


@require_POST
@requires(*TOKEN_ROLES)
def revoke(request: Request, pk: int) -> HttpResponse:
    token = get_object_or_404(Token.objects.visible_to(request.user), pk=pk)
    actions.revoke_token(request.user, token)
    messages.success(request, f"“{token}” no longer works.")
    return redirect("tokens:list")
