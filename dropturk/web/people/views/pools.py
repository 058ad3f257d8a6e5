from django.contrib import messages
from django.db.models import Count, Q, QuerySet
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from dropturk.accounts import invitations, pools
from dropturk.accounts.links import site_of
from dropturk.accounts.models import Invitation, Nda, Pool, Role, Signature, User
from dropturk.accounts.privacy import Privacy, cleared_members, needs_mfa
from dropturk.web.access import Request, requires
from dropturk.web.downloads import csv_download
from dropturk.web.forms import posted, refusals
from dropturk.web.paging import newest, paginate
from dropturk.web.people.forms import MembersForm, PoolChangeForm, PoolForm, TableForm
from dropturk.web.people.views.people import with_standing

staff_only = requires(Role.ADMIN, Role.MANAGER)


def managed_pool(request: Request, pk: int) -> Pool:
    pool = get_object_or_404(Pool, pk=pk, is_outside=False)
    pools.require_managed(request.user, pool)
    return pool


@staff_only
def index(request: Request) -> HttpResponse:
    signed = Q(members__in=Signature.objects.in_force().values("user"))
    inside = Pool.objects.filter(is_outside=False).annotate(
        size=Count("members"), signed=Count("members", filter=signed)
    )
    return render(
        request, "people/pools.html", {"page": paginate(request, inside.order_by("name"))}
    )


@staff_only
def create(request: Request) -> HttpResponse:
    form = PoolForm(**posted(request))
    if form.is_valid():
        with refusals(form):
            pool = pools.create_pool(request.user, **form.cleaned_data)
            return redirect("people:pool", pool.pk)
    return render(request, "people/pool_form.html", {"form": form})


@staff_only
def detail(request: Request, pk: int) -> HttpResponse:
    pool = get_object_or_404(Pool, pk=pk, is_outside=False)
    may_change = Pool.objects.managed_by(request.user).contains(pool)
    members = with_standing(pool.members.all())
    context = {
        "pool": pool,
        "page": paginate(request, members),
        "lacking": what_members_lack(pool, members),
        "has_nda": Nda.objects.exists(),
        "cleared": cleared_members(Privacy.CONFIDENTIAL, pool).count(),
        "invitations": newest(Invitation.objects.visible_to(request.user).filter(pools=pool)),
        "may_change": may_change,
        "admission_barrier": may_change and pools.admission_barrier(request.user, pool),
    }
    return render(request, "people/pool.html", context)


def what_members_lack(pool: Pool, members: QuerySet[User]) -> dict[str, int]:
    """How many of them each thing keeps from confidential work."""
    counts = {
        "switched_off": Count("pk", filter=Q(is_active=False)),
        "unsigned": Count("pk", filter=Q(is_active=True, has_signed=False)),
    }
    if needs_mfa(pool, Privacy.CONFIDENTIAL):
        counts["without_mfa"] = Count("pk", filter=Q(is_active=True, has_mfa=False))
    return members.aggregate(**counts)


@staff_only
def edit(request: Request, pk: int) -> HttpResponse:
    pool = managed_pool(request, pk)
    form = PoolChangeForm(pool, **posted(request))
    if form.is_valid():
        with refusals(form):
            pools.change_pool(request.user, pool, **form.cleaned_data)
            messages.success(request, "Saved.")
            return redirect("people:pool", pk)
    return render(request, "people/pool_form.html", {"form": form, "pool": pool})


@staff_only
def add(request: Request, pk: int) -> HttpResponse:
    pool = managed_pool(request, pk)
    form = MembersForm(pool, **posted(request))
    if form.is_valid():
        with refusals(form):
            pools.add_members(request.user, pool, form.cleaned_data["people"])
            return redirect("people:pool", pk)
    return render(request, "people/add_members.html", {"form": form, "pool": pool})


@staff_only
@require_POST
def remove(request: Request, pk: int) -> HttpResponse:
    pool = managed_pool(request, pk)
    person = get_object_or_404(pool.members, email=request.POST.get("email"))
    pools.remove_member(request.user, pool, person)
    messages.success(request, f"{person} has left the pool and its work.")
    return redirect("people:pool", pk)


@staff_only
def invite_table(request: Request, pk: int) -> HttpResponse:
    pool = managed_pool(request, pk)
    form = TableForm(**posted(request))
    if form.is_valid():
        upload = form.cleaned_data["table"]
        data = upload.read(invitations.MAX_TABLE_BYTES + 1)
        with refusals(form):
            invited, added = invitations.invite_from_table(request.user, pool, data, upload.name)
            for invitation in invited:
                invitations.mail(invitation, site_of(request))
            messages.success(
                request, f"Invited {len(invited)}, and added {added} who had an account."
            )
            return redirect("people:pool", pk)
    return render(request, "people/invite_table.html", {"form": form, "pool": pool})


@staff_only
def invitation_links(request: Request, pk: int) -> HttpResponseBase:
    pool = managed_pool(request, pk)
    pending = Invitation.objects.visible_to(request.user).pending().filter(pools=pool)
    rows = [[each.email, each.name, site_of(request) + each.path] for each in pending]
    return csv_download("invitations.csv", ["email", "name", "link"], rows)
