from collections.abc import Iterator
from typing import Any

import django_filters as filters
from django import forms
from django.db.models import QuerySet
from django.http import QueryDict

from dropturk.base.text import MAX_TRANSCRIPTION
from dropturk.datasets.models import Document, Flag, Label, Origin
from dropturk.jobs.kinds.protocol import SCRIPTS
from dropturk.jobs.kinds.rules import clean_detail
from dropturk.jobs.reports import search
from dropturk.web.forms import offer

VERBATIM = {
    "class": "mono",
    "dir": "auto",
    "autocomplete": "off",
    "autocapitalize": "off",
    "spellcheck": "false",
}
TURNS = {"": "It is upright", 90: "Turn right", 180: "Half a turn", 270: "Turn left"}


class VerdictForm(forms.Form):
    """What a reviewer says that a crop is."""

    text = forms.CharField(
        required=False, max_length=MAX_TRANSCRIPTION, widget=forms.TextInput(VERBATIM)
    )
    flag = forms.ChoiceField(
        label="Or a flag, in place of the text",
        required=False,
        choices=[("", "No flag"), *Flag.choices],
    )
    turn = forms.TypedChoiceField(required=False, choices=TURNS, coerce=int)
    script = forms.ChoiceField(required=False, choices={"": "Not known", **SCRIPTS})
    # How the crop lay when the page was drawn. Someone else may have rotated it since.
    seen_rotation = forms.IntegerField(required=False, widget=forms.HiddenInput)

    def verdict(self) -> dict[str, Any]:
        """The arguments of `decide` and `correct`."""
        chosen = self.cleaned_data
        detail = {key: chosen[key] for key in ("turn", "script") if chosen[key]}
        return {
            "text": chosen["text"],
            "flag": chosen["flag"],
            "detail": clean_detail(chosen["flag"], detail),
        }


def already_applied(labels: QuerySet[Label], *_: object) -> QuerySet[Label]:
    """For a filter that `LabelFilter` hands to the search itself."""
    return labels


class LabelFilter(filters.FilterSet):
    q = filters.CharFilter(
        label="Text or file name",
        method=already_applied,
        max_length=200,
        widget=forms.SearchInput({"spellcheck": "false"}),
    )
    origin = filters.ChoiceFilter(choices=Origin.choices, empty_label="Any")
    flag = filters.ChoiceFilter(choices=Flag.choices, method=already_applied, empty_label="Any")
    only = filters.ChoiceFilter(
        label="Show",
        method=already_applied,
        empty_label="All labels",
        choices=list(search.NARROWINGS.items()),
    )
    order = filters.ChoiceFilter(
        label="Order",
        method="ordered",
        empty_label="As in the documents",
        choices=[
            ("-labelled_at", "Newest first"),
            ("confidence", "Least sure first"),
            ("text", "By text"),
        ],
    )

    def __init__(self, query: QueryDict, documents: QuerySet[Document]) -> None:
        super().__init__(query, Label.objects.none())
        self.documents = documents

    def filter_queryset(self, queryset: QuerySet[Label]) -> QuerySet[Label]:
        """`q`, `only` and `flag` come first, since they decide which documents are read at all."""
        asked = self.form.cleaned_data
        labels = search.labels_in(self.documents, asked["q"], asked["only"], asked["flag"])
        return super().filter_queryset(labels.order_by(*search.DOCUMENT_ORDER))

    def parts(self) -> Iterator[QuerySet[Label]]:
        """What `qs` holds, in the same order, as queries that each read a part of it."""
        asked = self.form.cleaned_data
        if asked["order"]:
            yield self.qs
        else:
            parts = search.labels_in_parts(self.documents, asked["q"], asked["only"], asked["flag"])
            yield from map(super().filter_queryset, parts)

    def ordered(self, labels: QuerySet[Label], _: str, field: str) -> QuerySet[Label]:
        return labels.order_by(field, "pk")


class GoldForm(forms.Form):
    is_gold = forms.BooleanField(required=False)
    crops: forms.Field = forms.ModelMultipleChoiceField(None, required=False)
    # Everything that the search found, on every page.
    everything = forms.BooleanField(required=False)

    def __init__(self, found: QuerySet[Label], data: Any) -> None:
        super().__init__(data)
        offer(self, "crops", found)
