from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from dropturk.accounts.models import Role
from dropturk.notifications import actions
from dropturk.web.access import Request, requires

NOTIFIED_ROLES = (Role.ANNOTATOR, Role.MANAGER, Role.ENGINEER)


@requires(*NOTIFIED_ROLES)
def index(request: Request) -> HttpResponse:
    actions.refresh(request.user)
    notifications = list(request.user.notifications.order_by("-pk"))
    actions.mark_read(request.user, [notification.pk for notification in notifications])
    context = {"notifications": notifications, "wants_mail": actions.wants_mail(request.user)}
    return render(request, "notifications/list.html", context)


@requires(*NOTIFIED_ROLES)
def count(request: Request) -> HttpResponse:
    """The menu fetches it apart, so that no page waits for it."""
    unread = request.user.notifications.unread().count()
    return render(request, "notifications/_count.html", {"unread": unread})


@require_POST
@requires(*NOTIFIED_ROLES)
def set_mail(request: Request) -> HttpResponse:
    is_wanted = "stop" not in request.POST
    actions.set_mail(request.user, is_wanted)
    messages.success(request, f"You will {'now' if is_wanted else 'no longer'} get these by mail.")
    return redirect("notifications:list")
