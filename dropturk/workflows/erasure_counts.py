"""How much a withdrawal or an expiry would erase, so that a person can be asked first."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Count, Q, QuerySet, Sum
from django.template.defaultfilters import pluralize
from django.utils import timezone

from dropturk.accounts.models import User
from dropturk.base.errors import Refused
from dropturk.datasets.models import Crop, Dataset, Document, Repeat
from dropturk.datasets.stats import WORDS_AND_LINES
from dropturk.exports.models import Holding
from dropturk.jobs.models import Answer

# An expiry nearer than this leaves no time to notice a mistake in the date or its time zone.
AT_ONCE = timedelta(days=1)
MOST_LISTED = 20


@dataclass(frozen=True, slots=True)
class Erased:
    files: int
    pages: int
    words: int
    lines: int
    labels: int
    answers: int
    exports: int

    def __str__(self) -> str:
        counts = {name.removesuffix("s"): getattr(self, name) for name in self.__slots__}
        parts = [f"{n:,} {noun}{pluralize(n)}" for noun, n in counts.items() if n]
        return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]])) or "nothing"


@dataclass(frozen=True, slots=True)
class Shared:
    """Another upload that has a file, or some ready-cut crops, in common with this one.

    It has no `document` or `name` for a person who may not see it.
    """

    document: int | None
    name: str | None
    crops: int


@dataclass(frozen=True, slots=True)
class Withdrawal:
    erased: Erased
    # Earlier uploads that brought the same things, which therefore stay. Only the first are listed.
    stays_count: int
    stays: list[Shared]
    # Later uploads that brought things which go with this one.
    also_leaves: list[Shared]


def erased_with(documents: QuerySet[Document]) -> Erased:
    crops = Crop.objects.current().filter(document__in=documents)
    on_crops = Answer.objects.filter(task__crop__document__in=documents)
    on_pages = Answer.objects.filter(task__crop=None, task__page__document__in=documents)
    return Erased(
        **documents.aggregate(
            files=Count("pk", filter=~Q(file="")), pages=Sum("page_count", default=0)
        ),
        **crops.aggregate(**WORDS_AND_LINES, labels=Count("label")),
        answers=on_crops.count() + on_pages.count(),
        exports=Holding.objects.filter(document__in=documents).values("export").distinct().count(),
    )


def withdrawal_of(actor: User, document: Document) -> Withdrawal:
    going = Document.objects.current().filter(Q(pk=document.pk) | Q(archive=document))
    staying = Repeat.objects.filter(upload=document, original__is_withdrawn=False)
    leaving = Repeat.objects.filter(original__in=going, upload__is_withdrawn=False)
    later = leaving.exclude(upload=document).values_list("upload").annotate(Sum("crops"))
    return Withdrawal(
        erased_with(going),
        staying.count(),
        _shared(actor, dict(staying.order_by("pk").values_list("original", "crops")[:MOST_LISTED])),
        _shared(actor, dict(later.order_by("upload")[:MOST_LISTED])),
    )


def require_meant(dataset: Dataset, expires_at: datetime | None, erase_now: bool) -> None:
    """Refuse an expiry that would take effect at once, unless the caller asks for just that."""
    if expires_at and expires_at < timezone.now() + AT_ONCE and not erase_now:
        raise Refused(
            "That time is past or less than a day away, and would erase "
            f"{erased_with(dataset.documents.current())} for good. Set erase_now if you mean it."
        )


def _shared(actor: User, crops_by_document: dict[int, int]) -> list[Shared]:
    visible = Document.objects.visible_to(actor).filter(pk__in=crops_by_document)
    names = dict(visible.values_list("pk", "name"))
    return [
        Shared(pk if pk in names else None, names.get(pk), crops)
        for pk, crops in crops_by_document.items()
    ]
