"""A crowd worker's pages. Nobody signs in: the address holds a key or a signed token."""

from allauth.account.adapter import get_adapter
from csp.decorators import csp_replace
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from dropturk.base.errors import Refused
from dropturk.jobs.kinds import KINDS
from dropturk.marketplaces import visits
from dropturk.marketplaces.crowds import person_of, service_of
from dropturk.marketplaces.models import Campaign, Visit
from dropturk.marketplaces.services.interface import ServiceError
from dropturk.web.crowds.exchange import exchange
from dropturk.web.workbench import protocol
from dropturk.web.workbench.screen import Wiring, render_workbench

# Remembers a browser that came by an open link, so that it does not second its own answers.
COOKIE, COOKIE_SECONDS = "crowd_worker", 365 * 24 * 3600
MOST_EARLIER = 10
UNCHECKED = "Your place could not be checked just now. Reload this page in a minute."


@login_not_required
def enter(request: HttpRequest, key: str) -> HttpResponseBase:
    if not (campaign := Campaign.objects.filter(key=key).first()):  # The link has been replaced.
        context = {"reason": visits.ENDED, "earlier": earlier_batches(request)}
        return render(request, "crowds/closed.html", context, status=404)
    is_link = not service_of(campaign).is_marketplace
    query = {"person": remembered(request)} if is_link else request.GET
    earlier = earlier_batches(request) if is_link else []
    visit, address = None, get_adapter().get_client_ip(request)
    try:
        # A link begins nothing until a person presses the button: mail scanners follow links.
        if request.method == "POST" or not is_link:
            visit = visits.admit(campaign, query, address)
        if not visit and campaign.is_over:
            raise Refused(visits.ENDED)
    except ServiceError:
        return page(request, campaign, "closed", 503, reason=UNCHECKED)
    except Refused as reason:
        status = 429 if isinstance(reason, visits.TooManyStarts) else 403
        return page(request, campaign, "closed", status, reason=reason, earlier=earlier)
    if not visit:
        template = campaign.job.template
        samples = KINDS[template.kind].samples(template)[:3]
        return page(request, campaign, "welcome", samples=samples, earlier=earlier)
    response = redirect("crowds:work", visits.token_for(visit))
    if is_link:
        flags = {"secure": settings.IS_HTTPS, "httponly": True, "samesite": "Lax"}
        person = person_of(visit.worker)
        response.set_signed_cookie(COOKIE, person, max_age=COOKIE_SECONDS, path="/crowd/", **flags)
    return framed(request, campaign, response)


@login_not_required
def work(request: HttpRequest, token: str) -> HttpResponseBase:
    visit = visit_or_404(token)
    campaign, done_url = visit.campaign, reverse("crowds:done", args=[token])
    sync_url = reverse("crowds:sync", args=[token])
    wiring = Wiring(sync_url, f"visit {visit.pk}", leave_url=done_url, finished_url=done_url)
    if campaign.must_withdraw:  # Even the instructions may now be private.
        visits.finish(visit, ran_dry=True)
        return framed(request, campaign, redirect(done_url))
    # The manager may have revised the template's instructions to keep something from the crowd.
    template, instructions = campaign.job.template, campaign.job.instructions()
    bench = render_workbench(request, template, wiring, campaign.title, instructions=instructions)
    return framed(request, campaign, bench)


@login_not_required
@csrf_exempt  # No cookie is read, so another site has nothing to ride on.
@require_POST
def sync(request: HttpRequest, token: str) -> HttpResponseBase:
    return protocol.respond(exchange(visit_or_404(token), protocol.parse(request.body)))


@login_not_required
def done(request: HttpRequest, token: str) -> HttpResponseBase:
    visit = visit_or_404(token)
    return page(
        request,
        visit.campaign,
        "done",
        visit=visit,
        token=token,
        is_open=visits.is_open(visit),
        exit=service_of(visit.campaign).exit(visit),
    )


def remembered(request: HttpRequest) -> str:
    return request.get_signed_cookie(COOKIE, "") or ""


def earlier_batches(request: HttpRequest) -> list[tuple[Visit, str]]:
    batches = visits.earlier_batches(remembered(request))[:MOST_EARLIER]
    return [(visit, reverse("crowds:done", args=[visits.token_for(visit)])) for visit in batches]


def visit_or_404(token: str) -> Visit:
    if not (visit := visits.visit_of(token)):
        raise Http404
    return visit


def page(
    request: HttpRequest, campaign: Campaign, name: str, status: int = 200, **context: object
) -> HttpResponseBase:
    context |= {
        "campaign": campaign,
        "service": service_of(campaign),
        "unit": KINDS[campaign.job.template.kind].unit,
    }
    return framed(request, campaign, render(request, f"crowds/{name}.html", context, status=status))


def framed(
    request: HttpRequest, campaign: Campaign, response: HttpResponseBase
) -> HttpResponseBase:
    """Let the campaign's marketplace, and no other site, show this page in a frame."""
    if not (sites := service_of(campaign).framed_by()):
        return response
    allow = csp_replace({"frame-ancestors": sites, "form-action": sites})
    return xframe_options_exempt(allow(lambda _: response))(request)
