"""The workbench's page, for a signed-in annotator, a preview or a crowd's frame."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from dropturk.accounts.privacy import Privacy
from dropturk.datasets.crops import data_url
from dropturk.datasets.models import Flag
from dropturk.jobs.kinds import KINDS, rules
from dropturk.jobs.kinds.palettes import PALETTE_KEYS
from dropturk.jobs.kinds.protocol import SCRIPTS
from dropturk.jobs.models import Example, Template
from dropturk.quality.workers import WINDOW

# The browser sends its answers when it asks for more tasks, which is when its hand is half empty.
# It sends them sooner after this long without an answer, or this long since its last request.
# A newcomer's go at once, so that one who does harm is paused within the detectors' window.
LULL_SECONDS, HEARTBEAT_SECONDS = 5, 30
# While confidential work is on screen, it asks this often whether the person may still see it.
CONFIDENTIAL_WATCH_SECONDS = 3


def watch_seconds(privacy: str) -> int:
    """The longest that a busy person's browser goes without asking about their access."""
    return CONFIDENTIAL_WATCH_SECONDS if privacy == Privacy.CONFIDENTIAL else HEARTBEAT_SECONDS


@dataclass(frozen=True)
class Wiring:
    """How the page reaches the server, and where it leads."""

    sync_url: str
    # Keeps one person's unsent answers apart from another's in a shared browser.
    worker: str
    # Credentials, sent with each request. After a 403, a GET of `sync_url` renews them.
    headers: dict[str, str] = field(default_factory=dict)
    leave_url: str = ""
    # Offered in its place to someone who works alone: their job's page, with the next step.
    next_url: str = ""
    # Opened once nothing is left and every answer is saved.
    finished_url: str = ""
    sign_in_url: str = ""
    # Whether there is a manager to put a question to, and a page on which to read the answer.
    takes_questions: bool = False


def render_workbench(
    request: HttpRequest,
    template: Template,
    wiring: Wiring,
    title: str,
    badge: str = "",
    examples: Iterable[Example] | None = None,
    unit: str = "",
    instructions: str | None = None,
) -> HttpResponse:
    """Unless told which `examples` the viewer may see, it shows only the public ones.

    `instructions` take the place of the template's, of which the page then holds nothing.
    """
    examples = template.examples.public() if examples is None else examples
    kind, labels = KINDS[template.kind], template.flag_labels
    unit = unit or kind.unit
    # A flag has the same key in every job.
    flags = [
        {"value": flag.value, "label": labels[flag], "keys": f"Control+{number}"}
        for number, flag in enumerate(Flag, 1)
        if flag in template.flags
    ]
    context = {
        "title": title,
        "badge": badge,
        "template": template,
        "instructions": template.instructions if instructions is None else instructions,
        "kind": kind,
        "flags": flags,
        "unit": unit,
        "palette": list(zip(template.palette.split(), PALETTE_KEYS, strict=False)),
        "scripts": SCRIPTS,
        "examples": [(data_url(row.image), row.caption) for row in examples],
        "wiring": wiring,
        "setup": {
            "wiring": asdict(wiring),
            "rules": rules.for_browser(template),
            "flags": labels,
            "screen": kind.screen,
            "hand": kind.hand,
            "newcomer": WINDOW,
            "lull": LULL_SECONDS,
            "heartbeat": HEARTBEAT_SECONDS,
            "watch": watch_seconds(badge),
            "unit": unit,
        },
    }
    return render(request, f"workbench/kinds/{template.kind}.html", context)
