"""What the home page tells a person: what blocks them, and where they are in the loop."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from django.db.models import QuerySet

from dropturk.accounts.models import Nda, Pool, Role, User
from dropturk.accounts.privacy import Privacy, needs_mfa, second_factors
from dropturk.datasets.models import Dataset, Document, Label
from dropturk.exports.models import Export
from dropturk.jobs.models import Job, Task
from dropturk.jobs.reports.offers import jobs_with_work_for
from dropturk.scans.models import Scan
from dropturk.training import drift
from dropturk.training.models import Run
from dropturk.web.navigation import NavItem, items_for


@dataclass(frozen=True)
class Prompt:
    text: str
    button: str
    url_name: str


@dataclass(frozen=True)
class GuideStep:
    """A tile, shown to those whose menu has `url_name`."""

    url_name: str
    title: str
    text: str
    # How many things the person has there, and their name in the singular.
    count: Callable[[User], int] | None = None
    noun: str = ""


def counting(rows: Callable[[User], QuerySet]) -> Callable[[User], int]:
    return lambda user: rows(user).count()


def disputes(user: User) -> QuerySet[Task]:
    return Task.objects.filter(job__in=Job.objects.visible_to(user), state=Task.State.REVIEW)


SECTIONS = {
    "Turn documents into labels": [
        GuideStep(
            "datasets:list",
            "Add documents",
            "Upload scans, photos or PDFs. Each page is cut into words.",
            counting(Dataset.objects.visible_to),
            "data set",
        ),
        GuideStep(
            "jobs:list",
            "Start a job",
            "Send the words to a pool, or keep them for yourself.",
            counting(Job.objects.visible_to),
            "job",
        ),
        GuideStep(
            "workbench:list",
            "Type the words",
            "Read a word, type it, press Enter.",
            lambda user: len(jobs_with_work_for(user)),
            "open job",
        ),
        GuideStep(
            "review:list",
            "Settle disputes",
            "Decide the words that people disagreed on.",
            counting(disputes),
            "dispute",
        ),
    ],
    "Turn labels into a better model": [
        GuideStep(
            "exports:list",
            "Export labels",
            "Take crops and labels in your trainer's format.",
            counting(Export.objects.visible_to),
            "export",
        ),
        GuideStep(
            "training:list",
            "Retrain",
            "Teach the model your labels, and score it on held-out documents.",
            counting(Run.objects.visible_to),
            "run",
        ),
        GuideStep("models:list", "Roll out", "Let a better model read, in stages or at once."),
    ],
    "Read your scans": [
        GuideStep(
            "scans:list",
            "Make searchable PDFs",
            "Upload a scan and get it back with text to copy.",
            counting(Scan.objects.visible_to),
            "scan",
        ),
        GuideStep("scans:search", "Search", "Find a word in everything you have uploaded."),
    ],
    "Work with others": [
        GuideStep("people:index", "Invite people", "A link is enough. No mail server is needed."),
        GuideStep("people:pools", "Form pools", "Group annotators, and set their pay."),
        GuideStep("audit:log", "Check the log", "See who saw, exported or changed what."),
    ],
}


@dataclass(frozen=True)
class Tile:
    step: GuideStep
    item: NavItem
    count: int | None


def tiles_for(user: User) -> dict[str, list[Tile]]:
    menu = {item.url_name: item for item in items_for(user)}
    sections = {
        title: [
            Tile(step, menu[step.url_name], step.count(user) if step.count else None)
            for step in steps
            if step.url_name in menu
        ]
        for title, steps in SECTIONS.items()
    }
    return {title: tiles for title, tiles in sections.items() if tiles}


def prompts_for(user: User) -> Iterator[Prompt]:
    yield from clearance_prompts(user)
    if user.has_role(Role.ENGINEER) and (fall := drift.alert(drift.days())):
        text = f"Accuracy on donated scans has fallen from {fall.earlier:.0%} to {fall.recent:.0%}."
        yield Prompt(text, "Look into it", "models:production")
    if step := next_step(user):
        yield step


def clearance_prompts(user: User) -> Iterator[Prompt]:
    """Nothing here is asked of one person who works on their own uploads."""
    has_nda = Nda.objects.exists()
    if not has_nda:
        if user.has_role(Role.ADMIN) and Pool.objects.filter(is_outside=False).exists():
            text = "No pool can do confidential work until there is an NDA to sign."
            yield Prompt(text, "Publish the NDA", "people:publish_nda")
    elif needs_signature(user):
        text = "Confidential work is closed to you until you sign the current NDA."
        yield Prompt(text, "Read and sign", "people:nda")
    if prompt := second_factor_prompt(user, has_nda and not user.is_barred_from_nda):
        yield prompt


def second_factor_prompt(user: User, may_do_confidential_work: bool) -> Prompt | None:
    """It goes by the person's pools, not their jobs, so that they are ready for the first job."""
    strictest = Privacy.CONFIDENTIAL if may_do_confidential_work else Privacy.INTERNAL
    asking = [pool for pool in user.pools.all() if needs_mfa(pool, strictest)]
    if not asking or second_factors().filter(user=user).exists():
        return None
    pool = next((pool for pool in asking if pool.mfa == Pool.Mfa.ALWAYS), asking[0])
    work = "All work" if pool.mfa == Pool.Mfa.ALWAYS else "Confidential work"
    text = f"{work} for {pool} needs two-factor sign-in, with an app on your phone."
    return Prompt(text, "Turn it on", "mfa_activate_totp")


def needs_signature(user: User) -> bool:
    if user.is_barred_from_nda or user.signatures.in_force().exists():
        return False
    confidential = Dataset.objects.given_to(user).filter(privacy=Privacy.CONFIDENTIAL)
    by_others = Document.objects.filter(dataset__in=confidential).exclude(uploader=user)
    return user.pools.exists() or by_others.exists()


def next_step(user: User) -> Prompt | None:
    """The first thing round the loop that this person can do and has not done."""
    is_manager = user.has_role(Role.MANAGER)
    datasets = Dataset.objects.given_to(user)
    if user.has_role(Role.ANNOTATOR, Role.MANAGER) and jobs_with_work_for(user):
        return Prompt("Words are waiting to be typed.", "Start working", "workbench:list")
    if is_manager and not datasets.exists():
        text = "Start with the documents that the model should learn to read."
        return Prompt(text, "Make a data set", "datasets:new")
    if is_manager and not Job.objects.visible_to(user).exists():
        text = "Once a data set has its documents, start a job from its page."
        return Prompt(text, "Open your data sets", "datasets:list")
    if is_manager and disputes(user).exists():
        return Prompt("Some words need your decision.", "Review them", "review:list")
    if user.has_role(Role.ENGINEER) and not datasets.exists():
        text = "Ask a manager to give you a data set, or bring your own documents and labels."
        return Prompt(text, "Make a data set", "datasets:new")
    if user.has_role(Role.ENGINEER) and not Run.objects.visible_to(user).exists():
        labels = Label.objects.filter(crop__document__dataset__in=datasets)
        if labels.exists():
            return Prompt("You have labels to learn from.", "Retrain the model", "training:new")
    if user.has_role(Role.SCAN_USER) and not Scan.objects.visible_to(user).exists():
        return Prompt("Get a scan back as a searchable PDF.", "Upload a scan", "scans:list")
    return None
