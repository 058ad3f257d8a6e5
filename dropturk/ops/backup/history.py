"""What has happened since a backup: whether a restore may undo it, and keeping its record."""

from collections import Counter
from collections.abc import Iterable, Iterator

from django.contrib.sessions.models import Session
from django.db.models import Q

from dropturk.accounts.models import User
from dropturk.audit.models import Event
from dropturk.base.batches import batched
from dropturk.base.errors import Refused
from dropturk.marketplaces.models import Campaign, Posting
from dropturk.ops.backup import rows
from dropturk.ops.backup.rows import BATCH, LIVE, SNAPSHOT


def refuse_to_orphan_offers() -> None:
    """An offer that the restored database has never heard of could not be stopped or paid."""
    postings = Posting.objects.using(SNAPSHOT).values_list("token", flat=True)
    launches = Campaign.objects.using(SNAPSHOT).values_list("created_at", flat=True)
    posted_since = Posting.objects.filter(is_closed=False).exclude(token__in=list(postings))
    launched_since = Q(stopped_at=None) & ~Q(created_at__in=list(launches))
    orphans = Campaign.objects.filter(launched_since | Q(pk__in=posted_since.values("campaign")))
    if jobs := sorted({f"“{campaign.job.name}”" for campaign in orphans}):
        raise Refused(
            f"Work has been offered to a crowd since the backup, in {', '.join(jobs)}. Stop the "
            "offer under Crowds and decide its batches, then restore."
        )


def is_own_backup() -> bool:
    """Whether the backup comes from this installation: their logs begin with the same event."""
    first = Event.objects.order_by("pk").values("pk", "at").first()
    return first is not None and Event.objects.using(SNAPSHOT).filter(**first).exists()


def events_since_backup() -> list[int]:
    """The ids of those that the backup lacks, and of sightings that have gone on, oldest first.

    The logs are compared row by row, because an event can commit after one with a later id.
    """
    stamps = Event.objects.order_by("pk").values_list("pk", "at", "last_at")
    newer = []
    for batch in batched(stamps.iterator(BATCH), BATCH):
        kept = set(stamps.using(SNAPSHOT).filter(pk__range=(batch[0][0], batch[-1][0])))
        newer += [stamp[0] for stamp in batch if stamp not in kept]
    return newer


def unsafe_to_undo(event_ids: Iterable[int]) -> Counter[str]:
    """The actions among these that a restore must not undo unasked, and how many of each."""
    last_ids = rows.last_ids(SNAPSHOT)
    counts: Counter[str] = Counter()
    # Whatever was made since the backup vanishes with the restore. If making it is safe to undo,
    # so is all that was then done to it, such as withdrawing a document that was uploaded since.
    vanishes_safely: dict[tuple[str, int], bool] = {}
    for event in _events(event_ids):
        is_new = event.subject_id > last_ids.get(event.subject_type, event.subject_id)
        subject = event.subject_type, event.subject_id
        is_harmless = is_new and vanishes_safely.setdefault(subject, event.is_safe_to_undo)
        if not (event.is_safe_to_undo or is_harmless):
            counts[event.action] += 1
    return counts


def carry_log_over(event_ids: Iterable[int]) -> None:
    """Add the live log's later events to the backup's own, which is about to replace it."""
    kept = Event.objects.using(SNAPSHOT)
    actors: dict[int, int] = {}
    displaced = []
    for batch in batched(_events(event_ids), BATCH):
        taken = dict(kept.filter(pk__in=[event.pk for event in batch]).values_list("pk", "at"))
        for event in batch:
            if event.actor_id not in actors:
                actors[event.actor_id] = _account_in_backup(event.actor_id)
            event.actor_id = actors[event.actor_id]
            if taken.get(event.pk) == event.at:
                latest = event.last_at or event.at
                earlier = Q(last_at=None) | Q(last_at__lt=latest)
                kept.filter(earlier, pk=event.pk).update(last_at=latest)
            elif event.pk in taken:
                # The backup is from a copy of this installation that went its own way.
                event.pk = None
                displaced.append(event)
        kept.bulk_create(event for event in batch if event.pk and event.pk not in taken)
    kept.bulk_create(displaced, ignore_conflicts=True)


def carry_sessions_over(*, ends_them: bool) -> None:
    """A session that has ended since the backup must not come back with it."""
    Session.objects.using(SNAPSHOT).all().delete()
    if not ends_them:
        rows.copy_table(Session, LIVE, SNAPSHOT)


def _events(ids: Iterable[int]) -> Iterator[Event]:
    for batch in batched(ids, BATCH):
        yield from Event.objects.filter(pk__in=batch).order_by("pk")


def _account_in_backup(pk: int) -> int:
    """The log names its actors, so someone who joined since stays, as a switched-off account."""
    person, kept = User.objects.get(pk=pk), User.objects.using(SNAPSHOT)
    if known := kept.filter(email=person.email).first():
        return known.pk
    person.is_active = person.is_active and (person.is_outside or person.is_operator)
    person.set_unusable_password()
    if kept.filter(pk=pk).exists():
        person.pk = None
    person.save(using=SNAPSHOT, force_insert=True)
    return person.pk
