from typing import Any

from django import forms

from dropturk.accounts.models import Role, User
from dropturk.tokens.actions import roles_on_offer
from dropturk.web.forms import offer


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="What it is for, such as “Nightly export”.")
    roles = forms.MultipleChoiceField(
        widget=forms.CheckboxSelectMultiple,
        help_text="It can do only what these roles can, and only while you have them.",
    )
    days = forms.TypedChoiceField(
        label="Expires",
        choices={7: "In a week", 90: "In 90 days", 365: "In a year", 0: "Never"},
        coerce=int,
        initial=90,
    )

    def __init__(self, owner: User, **options: Any) -> None:
        super().__init__(**options)
        offered = roles_on_offer(owner)
        offer(self, "roles", [(role, role.label) for role in offered])
        self.initial["roles"] = [role for role in offered if role != Role.ADMIN]
