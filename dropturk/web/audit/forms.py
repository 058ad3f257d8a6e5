import json
from datetime import date, datetime, time

from django import forms
from django.db.models import Q
from django.utils import timezone

from dropturk.accounts.models import User
from dropturk.audit.models import Event, EventQuerySet
from dropturk.base.validators import LARGEST_ID
from dropturk.web.audit.subjects import about_any, named_in_full, named_in_part
from dropturk.web.forms import day_field


class SearchForm(forms.Form):
    q = forms.CharField(label="Name, action or detail", required=False, max_length=200)
    subject_type = forms.CharField(
        label="Kind of subject",
        required=False,
        widget=forms.TextInput({"size": 9, "placeholder": "document"}),
    )
    subject_id = forms.IntegerField(
        label="Its number",
        required=False,
        min_value=0,
        max_value=LARGEST_ID,
        widget=forms.TextInput({"size": 5, "inputmode": "numeric"}),
    )
    # Any day will do here, since these are only compared and nothing is added to them.
    since = day_field("From", validators=[])
    until = day_field("To", validators=[])

    def events(self, viewer: User) -> EventQuerySet:
        """The events that match every word and field, newest first."""
        if not self.is_valid():
            return Event.objects.none()
        asked = self.cleaned_data
        by_words = Q()
        for word in asked["q"].split():
            people = User.objects.filter(Q(name__icontains=word) | Q(email__icontains=word))
            by_words &= (
                named_in_part(viewer, word)
                | Q(actor__in=people)
                | about_any("user", people)
                | Q(action__icontains=word)
                | Q(subject_type__icontains=word)
                | Q(detail__icontains=word)
                | Q(detail__icontains=json.dumps(word)[1:-1])  # As SQLite stores it.
            )
        events = Event.objects.order_by("-pk")
        if by_words:
            events = events.filter(by_words | named_in_full(asked["q"]))
        exact = {
            "subject_type": asked["subject_type"].lower().replace(" ", "") or None,
            "subject_id": asked["subject_id"],
            "at__gte": on(asked["since"], time.min),
            "at__lte": on(asked["until"], time.max),
        }
        return events.filter(**{name: value for name, value in exact.items() if value is not None})


def on(day: date | None, moment: time) -> datetime | None:
    return timezone.make_aware(datetime.combine(day, moment)) if day else None
