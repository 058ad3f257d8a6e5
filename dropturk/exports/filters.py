from datetime import date, datetime, time

import msgspec
from django.db.models import Q
from django.utils import timezone

from dropturk.datasets.models import Flag, Origin, Split


class Filters(msgspec.Struct, frozen=True):
    """Which labels go into an export. Both dates are inclusive."""

    min_confidence: float = 0
    origins: tuple[str, ...] = tuple(Origin.values)
    # Flagged words have no text. A trainer would take any but a blank one for a wrong label.
    flags: tuple[str, ...] = (Flag.BLANK.value,)
    since: date | None = None
    until: date | None = None
    # Tables can go without their images.
    images: bool = True
    partial_pages: bool = True
    # Also take unlabelled training words that a model read at least this surely, as model-labelled.
    readings_from: float | None = None

    def trusted(self) -> Q:
        """Crops whose label, text or flag, passes."""
        sure = Q(label__confidence__gte=self.min_confidence, label__origin__in=self.origins)
        return sure & self.dated("label__labelled_at")

    def wanted(self) -> Q:
        labelled = self.trusted() & Q(label__flag__in=["", *self.flags])
        if self.readings_from is None:
            return labelled
        read = Q(
            label=None, read_by__isnull=False, confidence__gte=self.readings_from, reading__gt=""
        )
        return labelled | (read & Q(split=Split.TRAIN, is_drift_sample=False))

    def dated(self, field: str) -> Q:
        bounds = {"gte": (self.since, time.min), "lte": (self.until, time.max)}
        return Q(
            **{
                f"{field}__{side}": datetime.combine(day, moment, timezone.get_default_timezone())
                for side, (day, moment) in bounds.items()
                if day
            }
        )

    def __str__(self) -> str:
        origins = ", ".join(Origin(origin).label.lower() for origin in self.origins)
        flags = ", ".join(Flag(flag).label.lower() for flag in self.flags)
        parts = [
            self.min_confidence and f"confidence of at least {self.min_confidence:g}",
            set(self.origins) != set(Origin.values) and f"origins: {origins}",
            self.since and f"from {self.since}",
            self.until and f"up to {self.until}",
            self.readings_from is not None and f"readings from {self.readings_from:g} added",
            f"flagged words kept: {flags or 'none'}",
        ]
        return "; ".join(str(part) for part in parts if part).capitalize()
