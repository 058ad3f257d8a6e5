from collections.abc import Callable
from functools import partial

from django.contrib import messages
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from dropturk.accounts import actions, invitees
from dropturk.accounts.links import site_of
from dropturk.accounts.models import Invitation, Role, Signature, User
from dropturk.accounts.privacy import second_factors
from dropturk.web.access import Request, requires
from dropturk.web.forms import posted, refusals
from dropturk.web.paging import newest, paginate
from dropturk.web.people.forms import RolesForm

CHANGES: dict[str, tuple[Callable[[User, User], None], str]] = {
    "switch_off": (partial(actions.set_active, is_active=False), "The account is switched off."),
    "switch_on": (partial(actions.set_active, is_active=True), "The account is switched on."),
    "remove_mfa": (actions.remove_mfa, "Two-factor sign-in is off for this account."),
    "revoke": (
        actions.revoke_signature,
        "Revoked. They see nothing confidential, even their own.",
    ),
    "allow_signing": (actions.allow_signing, "They may sign the NDA again."),
}


def with_standing(people: QuerySet[User]) -> QuerySet[User]:
    annotated = people.annotate(
        has_signed=Exists(Signature.objects.in_force().filter(user=OuterRef("pk"))),
        has_mfa=Exists(second_factors().filter(user=OuterRef("pk"))),
    )
    return annotated.order_by("-is_active", "name", "email")


def profile(person: User) -> dict[str, object]:
    return {
        "person": with_standing(User.objects.all()).get(pk=person.pk),
        "signatures": person.signatures.order_by("-pk"),
    }


@requires(*Role)
def account(request: Request) -> HttpResponse:
    return render(request, "people/account.html", profile(request.user))


@requires(Role.ADMIN, Role.MANAGER)
def index(request: Request) -> HttpResponse:
    people = User.objects.visible_to(request.user)
    invitations = Invitation.objects.visible_to(request.user)
    if query := request.GET.get("q", "").replace("\0", "").strip():
        matching = Q(name__icontains=query) | Q(email__icontains=query)
        people, invitations = people.filter(matching), invitations.filter(matching)
    context = {
        "page": paginate(request, with_standing(people).prefetch_related("pools")),
        "invitations": newest(invitations),
        "query": query,
    }
    return render(request, "people/index.html", context)


@requires(Role.ADMIN)
def person(request: Request, pk: int) -> HttpResponse:
    person = get_object_or_404(User.objects.people(), pk=pk)
    form = RolesForm(initial={"roles": person.roles}, **posted(request))
    if form.is_valid():
        with refusals(form):
            actions.set_roles(request.user, person, form.cleaned_data["roles"])
            messages.success(request, "Roles saved.")
            has_stepped_down = person == request.user and not person.has_role(Role.ADMIN)
            return redirect("home:home" if has_stepped_down else request.path)
    in_pools = invitees.invited_by(person).filter(is_active=True).exclude(pools=None)
    context = {
        "form": form,
        "invited": paginate(request, with_standing(in_pools)),
        "taken_out": invitees.taken_out(person),
    }
    return render(request, "people/person.html", context | profile(person))


@requires(Role.ADMIN)
@require_POST
def put_back(request: Request, pk: int, invitee: int | None = None) -> HttpResponse:
    person = get_object_or_404(User.objects.people(), pk=pk)
    if count := invitees.put_back(request.user, person, [invitee] if invitee is not None else None):
        messages.success(request, f"Put {count:,} {pluralize(count, 'person,people')} back.")
    return redirect("people:person", pk)


@requires(Role.ADMIN)
@require_POST
def change(request: Request, pk: int) -> HttpResponse:
    person = get_object_or_404(User.objects.people(), pk=pk)
    if request.POST.get("change") not in CHANGES:
        raise Http404
    action, outcome = CHANGES[request.POST["change"]]
    action(request.user, person)
    messages.success(request, outcome)
    return redirect("people:person", pk)


@requires(Role.ADMIN)
@require_POST
def reset_link(request: Request, pk: int) -> HttpResponse:
    person = get_object_or_404(User.objects.people(), pk=pk)
    link = site_of(request) + actions.password_reset_path(request.user, person)
    return render(request, "people/reset_link.html", {"person": person, "link": link})
