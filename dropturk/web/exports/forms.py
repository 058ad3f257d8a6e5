from django import forms

from dropturk.datasets.models import Flag, Origin
from dropturk.exports.filters import Filters
from dropturk.web.forms import day_field, described
from ocr_bridge.formats.writers import FORMATS

DEFAULT = Filters()


def format_choices() -> dict[str, dict[str, str]]:
    groups: dict[str, dict[str, str]] = {}
    for key, each in FORMATS.items():
        if each.is_table:
            heading = "Tables"
        else:
            heading = "Crops, to train a recogniser" if each.crops else "Pages with their boxes"
        groups.setdefault(heading, {})[key] = described(each.title, each.summary)
    return groups


class ExportForm(forms.Form):
    format = forms.ChoiceField(choices=format_choices(), initial="jsonl")
    name = forms.CharField(
        max_length=100, required=False, help_text="By default, the data set and the time."
    )
    min_confidence = forms.FloatField(
        label="Lowest confidence",
        min_value=0,
        max_value=1,
        required=False,
        help_text="From 0 to 1.",
    )
    origins = forms.MultipleChoiceField(
        choices=Origin, initial=DEFAULT.origins, widget=forms.CheckboxSelectMultiple
    )
    flags = forms.MultipleChoiceField(
        label="Flagged words to keep",
        choices=Flag,
        initial=DEFAULT.flags,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="They have no text, so only JSON Lines, CSV and Parquet hold them.",
    )
    since = day_field("Labelled from")
    until = day_field("Labelled up to")
    images = forms.BooleanField(
        label="Include the crops",
        initial=True,
        required=False,
        help_text="JSON Lines, CSV and Parquet can go without them.",
    )
    partial_pages = forms.BooleanField(
        label="Include partly labelled pages",
        initial=True,
        required=False,
        help_text="Page formats keep them apart, under partial/, with unlabelled words marked.",
    )

    def filter_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name in Filters.__struct_fields__]

    def filters(self) -> Filters:
        chosen = {field.name: self.cleaned_data[field.name] for field in self.filter_fields()}
        return Filters(**{name: value for name, value in chosen.items() if value is not None})
