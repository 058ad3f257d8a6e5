from typing import Any

from django import forms

from dropturk.predictions.models import LONGEST_KEY, Endpoint
from dropturk.registry.models import OcrModel, OutsideEngine
from dropturk.web.forms import number_field


def field(name: str, **options: Any) -> forms.Field:
    column: Any = Endpoint._meta.get_field(name)
    return column.formfield(**options)


class LimitsForm(forms.Form):
    key = forms.CharField(
        required=False,
        max_length=LONGEST_KEY,
        widget=forms.PasswordInput({"autocomplete": "off"}, render_value=True),
    )
    highest_privacy = field(
        "highest_privacy",
        label="Highest privacy class",
        help_text="Whoever runs the endpoint sees every word that it is sent, and may keep it.",
    )
    budget = number_field(
        Endpoint, "budget", label="Budget of requests", help_text="In all. A word takes one."
    )
    concurrency = number_field(Endpoint, "concurrency", label="Requests at once")


class ChangeForm(LimitsForm):
    is_on = field("is_on", label="It may be sent words")

    def __init__(self, endpoint: Endpoint, **options: Any) -> None:
        initial = {name: getattr(endpoint, name) for name in self.base_fields if name != "key"}
        super().__init__(initial=initial, **options)
        self.fields["key"].label = "New key"
        self.fields["key"].help_text = "Leave it empty to keep the present one."

    def changes(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if value != ""}


class BackendForm(LimitsForm):
    name = OcrModel._meta.get_field("name").formfield(help_text="What engineers will see.")
    url = field(
        "url", label="Address", widget=forms.URLInput, help_text="Such as http://localhost:9090"
    )

    field_order = ["name", "url", "key"]
    key_help = "As name:password, if the backend asks for basic authentication."

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.fields["key"].help_text = self.key_help


class ChatForm(BackendForm):
    url = field(
        "url",
        label="Address",
        widget=forms.URLInput,
        help_text="Without /chat/completions, such as http://localhost:11434/v1",
    )
    served_name = field("served_name", label="The model's name there", required=True)
    prompt = field("prompt", widget=forms.Textarea({"rows": 3}))
    options = field(
        "options",
        widget=forms.TextInput({"class": "mono"}),
        show_hidden_initial=False,
        help_text='JSON that is added to each request. "logprobs": true gives confidences.',
    )

    field_order = ["name", "url", "served_name", "key", "prompt", "options"]
    key_help = "It is sent as a bearer token."

    def clean_options(self) -> Any:
        return self.cleaned_data["options"] or {}


FORMS: dict[str, type[BackendForm]] = {
    OutsideEngine.OPENAI: ChatForm,
    OutsideEngine.LABEL_STUDIO: BackendForm,
}
