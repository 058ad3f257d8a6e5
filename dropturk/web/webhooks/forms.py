from typing import Any

from django import forms

from dropturk.accounts.models import User
from dropturk.web.forms import offer
from dropturk.webhooks.models import AllowedOrigin, Webhook, topics_open_to


class WebhookForm(forms.Form):
    url = Webhook._meta.get_field("url").formfield(label="Address", widget=forms.URLInput)
    topics = forms.MultipleChoiceField(label="Tell it about", widget=forms.CheckboxSelectMultiple)

    def __init__(self, owner: User, origins: list[AllowedOrigin], **options: Any) -> None:
        super().__init__(**options)
        self.initial["topics"] = topics = topics_open_to(owner)
        offer(self, "topics", [(topic, topic.label) for topic in topics])
        self.fields["url"].help_text = f"It must begin with {' or '.join(map(str, origins))}"


class OriginForm(forms.Form):
    origin = AllowedOrigin._meta.get_field("origin").formfield(
        label="Address",
        widget=forms.URLInput,
        help_text="Such as https://ci.example.com. Every path there is then open to webhooks.",
    )
