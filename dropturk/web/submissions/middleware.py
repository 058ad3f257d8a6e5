import time
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils import timezone
from django.utils.deprecation import MiddlewareMixin

from dropturk.web.redirects import go_back
from dropturk.web.submissions.models import REPLAYED_FOR, Submission
from dropturk.web.submissions.replay import Fingerprint, StoredResponse

WAIT_SECONDS, POLL_SECONDS = 20, 0.1
SENT_ALREADY = "This form had been sent already, so nothing was done again."
UNFINISHED = (
    "This form had been sent already, and the server has not finished with it. "
    "See whether it took effect before you fill it in again."
)


class SubmitOnce(MiddlewareMixin):
    """Lets a form reach its view once, however often the browser sends it.

    It must stand before the session middleware, so that a repeat gets the first one's cookies.
    """

    def process_view(self, request: Any, view: Any, *arguments: Any) -> HttpResponse | None:
        # Reading the body comes last, since the API reads its own once it has checked the token.
        if (
            request.method != "POST"
            or getattr(view, "csrf_exempt", False)
            or "csrfmiddlewaretoken" not in request.POST
        ):
            return None
        fingerprint = Fingerprint(request)
        deadline = time.monotonic() + WAIT_SECONDS
        while time.monotonic() < deadline:
            first, is_new = Submission.objects.get_or_create(digest=fingerprint.digest)
            if is_new:
                request.new_submission = fingerprint
                return None
            if first.finished_at:
                return answer_repeat(request, first, fingerprint)
            time.sleep(POLL_SECONDS)
        return go_back_saying(request, UNFINISHED)

    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        if fingerprint := getattr(request, "new_submission", None):
            finish(request, response, fingerprint)
        # Built afresh, since the session middleware deletes the cookie of a session that has ended.
        elif stored := getattr(request, "replayed_response", None):
            return stored.response()
        return response


def finish(request: HttpRequest, response: HttpResponseBase, fingerprint: Fingerprint) -> None:
    submission = Submission.objects.filter(digest=fingerprint.digest)
    if isinstance(response, HttpResponse) and response.status_code < 400:
        stored = StoredResponse.of(request, response).encrypted(fingerprint)
        submission.update(response=stored, finished_at=timezone.now())
    else:
        submission.delete()  # A failure may be tried again, and a download asked for again.


def answer_repeat(request: Any, first: Submission, fingerprint: Fingerprint) -> HttpResponse:
    if first.response and first.finished_at and timezone.now() < first.finished_at + REPLAYED_FOR:
        stored = StoredResponse.decrypted(fingerprint, bytes(first.response))
        if stored.may_go_to(request):
            request.replayed_response = stored
            return stored.response()
    return go_back_saying(request, SENT_ALREADY)


def go_back_saying(request: HttpRequest, message: str) -> HttpResponse:
    messages.info(request, message)
    return go_back(request, "home:home")
