from django.contrib import messages
from django.db.models import Count, OuterRef, Subquery
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from dropturk.accounts.models import Role
from dropturk.tokens.models import TOKEN_ROLES
from dropturk.web.access import Request, requires
from dropturk.web.forms import posted, refusals
from dropturk.web.paging import paginate
from dropturk.web.redirects import go_back
from dropturk.web.webhooks.forms import OriginForm, WebhookForm
from dropturk.webhooks import actions
from dropturk.webhooks.models import AllowedOrigin, Delivery, Webhook, topics_open_to


@requires(*TOKEN_ROLES)
def index(request: Request) -> HttpResponse:
    allowed = list(AllowedOrigin.objects.order_by("origin"))
    form = WebhookForm(request.user, allowed, **posted(request))
    if form.is_valid():
        with refusals(form):
            webhook = actions.create_webhook(request.user, **form.cleaned_data)
            return redirect("webhooks:detail", webhook.pk)
    tried = Delivery.objects.filter(webhook=OuterRef("pk"), attempts__gt=0)
    last_outcome = Subquery(tried.order_by("-attempted_at").values("outcome")[:1])
    webhooks = Webhook.objects.visible_to(request.user).with_state().order_by("-pk")
    context = {
        "webhooks": webhooks.annotate(last_outcome=last_outcome),
        "form": form,
        "allowed": allowed,
        "has_topics": bool(topics_open_to(request.user)),
        "is_admin": request.user.has_role(Role.ADMIN),
    }
    return render(request, "webhooks/list.html", context)


def webhook_or_404(request: Request, pk: int) -> Webhook:
    return get_object_or_404(Webhook.objects.visible_to(request.user).with_state(), pk=pk)


@requires(*TOKEN_ROLES)
def detail(request: Request, pk: int) -> HttpResponse:
    webhook = webhook_or_404(request, pk)
    page = paginate(request, webhook.deliveries.order_by("-pk"))
    return render(request, "webhooks/detail.html", {"webhook": webhook, "page": page})


@require_POST
@requires(*TOKEN_ROLES)
def send_test(request: Request, pk: int) -> HttpResponse:
    actions.send_test(request.user, webhook_or_404(request, pk))
    return redirect("webhooks:detail", pk)


@require_POST
@requires(*TOKEN_ROLES)
def switch(request: Request, pk: int) -> HttpResponse:
    action = actions.switch_on if "on" in request.POST else actions.switch_off
    action(request.user, webhook_or_404(request, pk))
    return redirect("webhooks:detail", pk)


@require_POST
@requires(*TOKEN_ROLES)
def delete(request: Request, pk: int) -> HttpResponse:
    actions.delete_webhook(request.user, webhook_or_404(request, pk))
    messages.success(request, "The webhook is deleted.")
    return redirect("webhooks:list")


@require_POST
@requires(*TOKEN_ROLES)
def resend(request: Request, pk: int) -> HttpResponse:
    delivery = get_object_or_404(Delivery.objects.visible_to(request.user), pk=pk)
    actions.resend(request.user, delivery)
    return go_back(request, "webhooks:detail", delivery.webhook_id)


@requires(Role.ADMIN)
def origins(request: Request) -> HttpResponse:
    form = OriginForm(**posted(request))
    if form.is_valid():
        with refusals(form):
            allowed = actions.allow_origin(request.user, **form.cleaned_data)
            messages.success(request, f"Webhooks may go to {allowed}")
            return redirect("webhooks:origins")
    counts = dict(Webhook.objects.in_force().values_list("origin").annotate(Count("pk")))
    rows = [(each, counts.get(each.origin, 0)) for each in AllowedOrigin.objects.order_by("origin")]
    return render(request, "webhooks/origins.html", {"form": form, "rows": rows})


@require_POST
@requires(Role.ADMIN)
def remove_origin(request: Request, pk: int) -> HttpResponse:
    allowed = get_object_or_404(AllowedOrigin, pk=pk)
    actions.remove_origin(request.user, allowed)
    messages.success(request, f"Nothing more is sent to {allowed}")
    return redirect("webhooks:origins")
