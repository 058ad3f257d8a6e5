from typing import Any

from django import forms

from dropturk.base.errors import Refused
from dropturk.datasets.models import Flag
from dropturk.jobs.actions.templating import MAX_CAPTION, MAX_EXAMPLES, example_from
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.kinds.patterns import compile_pattern
from dropturk.jobs.models import Example, Template
from dropturk.web.forms import FilesField, offer

CODE = {"class": "mono", "spellcheck": "false", "autocapitalize": "off"}
SETTINGS = ("allowed_characters", "pattern", "shows_suggestion", "shows_context")


class TemplateForm(forms.Form):
    """The settings of one kind, filled in from `source`: an earlier version or another template."""

    name = forms.CharField(max_length=100)
    instructions = forms.CharField(
        required=False, max_length=10_000, widget=forms.Textarea({"rows": 6, "dir": "auto"})
    )
    flags = forms.MultipleChoiceField(
        label="Flags on offer", required=False, widget=forms.CheckboxSelectMultiple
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

    def __init__(self, source: Template, *, asks_name: bool, **options: Any) -> None:
        initial = {name: getattr(source, name) for name in ("instructions", "flags", *SETTINGS)}
        super().__init__(initial=initial | options.pop("initial", {}), **options)
        kind = KINDS[source.kind]
        for name in {*SETTINGS} - {*kind.settings} | (set() if asks_name else {"name"}):
            del self.fields[name]
        offer(self, "flags", [(flag, Flag(flag).label) for flag in kind.flags])

    def clean_instructions(self) -> str:
        return self.cleaned_data["instructions"].replace("\r\n", "\n")

    def clean_pattern(self) -> str:
        try:
            compile_pattern(self.cleaned_data["pattern"])
        except Refused as reason:
            raise forms.ValidationError(str(reason)) from None
        return self.cleaned_data["pattern"]


class ExamplesForm(forms.Form):
    """The example images that a template already has, and room for more."""

    images = FilesField(
        label="Add example images",
        required=False,
        help_text="Everyone who does the job sees them, so use nothing confidential.",
    )
    captions = forms.CharField(
        label="Their captions",
        required=False,
        widget=forms.Textarea({"rows": 2, "dir": "auto"}),
        help_text="One line for each image, in the same order.",
    )

    def __init__(self, existing: list[Example], **options: Any) -> None:
        super().__init__(**options)
        self.existing = existing
        for number, example in enumerate(existing, 1):
            self.fields[f"caption_{number}"] = forms.CharField(
                label=f"Caption of example {number}",
                required=False,
                max_length=MAX_CAPTION,
                initial=example.caption,
            )
            self.fields[f"remove_{number}"] = forms.BooleanField(
                label=f"Remove example {number}", required=False
            )

    def rows(self) -> list[tuple[Example, forms.BoundField, forms.BoundField]]:
        numbered = enumerate(self.existing, 1)
        return [(row, self[f"caption_{n}"], self[f"remove_{n}"]) for n, row in numbered]

    def examples(self) -> list[Example]:
        given = self.cleaned_data
        kept = [
            Example(image=example.image, caption=given[caption.name])
            for example, caption, remove in self.rows()
            if not given[remove.name]
        ]
        captions = iter(given["captions"].splitlines())
        # One too many is enough for the refusal, and spares decoding the rest.
        files = given["images"][: MAX_EXAMPLES + 1]
        return kept + [example_from(file, next(captions, "").strip()) for file in files]
