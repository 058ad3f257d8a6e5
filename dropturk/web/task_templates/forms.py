from typing import Any

from django import forms

from dropturk.accounts.models import User
from dropturk.accounts.privacy import Privacy
from dropturk.base.errors import Refused
from dropturk.datasets.models import Flag
from dropturk.jobs.actions.templating import MAX_CAPTION, MAX_EXAMPLES, example_from
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.kinds.patterns import compile_pattern
from dropturk.jobs.kinds.transcribe import Transcribe
from dropturk.jobs.models import Example, Template
from dropturk.web.fields.schema_field import schema_field
from dropturk.web.forms import FilesField, offer

CODE = {"class": "mono", "spellcheck": "false", "autocapitalize": "off"}
SETTINGS = (*Transcribe.settings, "schema")


class TemplateForm(forms.Form):
    """The settings of one kind, filled in from `source`: an earlier version or another template."""

    name = forms.CharField(max_length=100)
    schema = schema_field()
    instructions = forms.CharField(
        required=False,
        max_length=10_000,
        widget=forms.Textarea({"rows": 6, "dir": "auto"}),
        help_text="In Markdown: **bold**, `code`, lists, headings and links.",
    )
    flags = forms.MultipleChoiceField(
        label="Flags on offer", required=False, widget=forms.CheckboxSelectMultiple
    )
    non_english_label = forms.CharField(
        label="Wording of the non-English flag",
        required=False,
        max_length=60,
        help_text="For a job in another language, such as: I can't type this script.",
    )
    allowed_characters = forms.CharField(
        required=False,
        max_length=500,
        widget=forms.TextInput(CODE),
        help_text="For example 0-9.,- for amounts. Spaces are always allowed.",
    )
    pattern = forms.CharField(
        required=False,
        max_length=200,
        widget=forms.TextInput(CODE),
        help_text=r"A regular expression for the whole answer, such as \d{2}/\d{2}/\d{4}",
    )
    palette = forms.CharField(
        label="Palette of characters",
        required=False,
        max_length=200,
        widget=forms.TextInput(CODE),
        help_text="Up to 20 that a keyboard may lack, such as ß ä ӧ. Each gets a button and a key.",
    )
    shows_suggestion = forms.BooleanField(
        label="Show the model's reading",
        required=False,
        help_text="Faster, but people miss some of its mistakes. Test samples never show one.",
    )
    shows_context = forms.BooleanField(
        label="Show the surrounding line",
        required=False,
        help_text="Helps with hard words, but shows more of a confidential document.",
    )
    shows_page = forms.BooleanField(
        label="Work in reading order, beside the whole page",
        required=False,
        help_text="For typing line by line. It does not apply to outside crowds, nor to "
        "confidential data that goes to a pool: those stay shuffled, without the page.",
    )

    def __init__(self, source: Template, *, asks_name: bool, **options: Any) -> None:
        copied = ("instructions", "flags", "non_english_label", *SETTINGS)
        initial = {name: getattr(source, name) for name in copied}
        super().__init__(initial=initial | options.pop("initial", {}), **options)
        kind = KINDS[source.kind]
        for name in {*SETTINGS} - {*kind.settings} | (set() if asks_name else {"name"}):
            del self.fields[name]
        offer(self, "flags", [(flag, Flag(flag).label) for flag in kind.flags])
        if not kind.flags:
            del self.fields["flags"], self.fields["non_english_label"]

    def clean_instructions(self) -> str:
        return self.cleaned_data["instructions"].replace("\r\n", "\n")

    def clean_pattern(self) -> str:
        try:
            compile_pattern(self.cleaned_data["pattern"])
        except Refused as reason:
            raise forms.ValidationError(str(reason)) from None
        return self.cleaned_data["pattern"]


def privacy_field(label: str, initial: str, help_text: str = "") -> forms.ChoiceField:
    return forms.ChoiceField(
        label=label, choices=Privacy, initial=initial, required=False, help_text=help_text
    )


class ExamplesForm(forms.Form):
    """The example images that a template already has, and room for more."""

    images = FilesField(label="Add example images", required=False)
    captions = forms.CharField(
        label="Their captions",
        required=False,
        widget=forms.Textarea({"rows": 2, "dir": "auto"}),
        help_text="One line for each image, in the same order.",
    )

    privacy = privacy_field(
        "Their privacy class",
        Privacy.CONFIDENTIAL,
        "A confidential example is shown only in jobs on confidential data. An internal one is "
        "shown to any pool, and a public one to outside crowds too.",
    )

    def __init__(self, user: User, source: Template, **options: Any) -> None:
        super().__init__(**options)
        self.user, self.existing = user, list(source.examples.visible_to(user))
        self.hidden = [row for row in source.examples.all() if row not in self.existing]
        for number, example in enumerate(self.existing, 1):
            self.fields[f"privacy_{number}"] = privacy_field(
                f"Privacy class of example {number}", example.privacy
            )
            self.fields[f"caption_{number}"] = forms.CharField(
                label=f"Caption of example {number}",
                required=False,
                max_length=MAX_CAPTION,
                initial=example.caption,
            )
            self.fields[f"remove_{number}"] = forms.BooleanField(
                label=f"Remove example {number}", required=False
            )

    def rows(self) -> list[tuple[Example, list[forms.BoundField]]]:
        return [
            (example, [self[f"{name}_{number}"] for name in ("caption", "privacy", "remove")])
            for number, example in enumerate(self.existing, 1)
        ]

    def examples(self) -> list[Example]:
        given, kept = self.cleaned_data, []
        for example, (caption, privacy, remove) in self.rows():
            example.caption = given[caption.name]
            example.privacy = given[privacy.name] or example.privacy
            if not given[remove.name]:
                kept.append(example)
        captions, chosen = iter(given["captions"].splitlines()), given["privacy"]
        # One too many is enough for the refusal, and spares decoding the rest.
        return kept + [
            example_from(
                self.user, file, next(captions, "").strip(), chosen or Privacy.CONFIDENTIAL
            )
            for file in given["images"][: MAX_EXAMPLES + 1]
        ]
