from django import forms

from dropturk.label_import.terms import Options, Use
from dropturk.web.forms import FilesField


class LabelFilesForm(forms.Form):
    label_files = FilesField(
        help_text="A table of file and text (CSV, TSV or xlsx), ICDAR, PaddleOCR, docTR, .gt.txt "
        "pairs, PAGE, ALTO, JSON Lines or Label Studio JSON. Zip a folder to keep its paths.",
    )
    use = forms.TypedChoiceField(
        label="Import them as",
        choices=Use,
        coerce=Use,
        initial=Use.LABELS,
        widget=forms.RadioSelect,
    )
    model_name = forms.CharField(
        label="The model that made them",
        max_length=100,
        required=False,
        help_text="For suggestions and predictions. They are kept under this name, beside ours.",
    )
    whole_pages = forms.BooleanField(
        label="Files of boxes cover every word on their pages",
        initial=True,
        required=False,
        help_text="Other boxes on those pages are removed, unless a person has labelled them.",
    )
    replace = forms.BooleanField(label="Replace labels that are already there", required=False)
    empty_is_blank = forms.BooleanField(
        label="A crop with no text is blank",
        required=False,
        help_text="Otherwise it stays unlabelled.",
    )

    def options(self) -> Options:
        return Options(**{name: self.cleaned_data[name] for name in Options.__struct_fields__})
