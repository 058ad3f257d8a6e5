from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth.password_validation import validate_password

from dropturk.accounts.models import Invitation, Nda, Pool, Role, Script, User
from dropturk.web.forms import described, number_field, offer

DUTIES = {
    Role.ANNOTATOR: "types the words",
    Role.MANAGER: "uploads documents, runs jobs and reviews",
    Role.ENGINEER: "exports labels, trains and rolls out models",
    Role.ADMIN: "looks after people, the NDA and the audit log",
    Role.SCAN_USER: "turns their own scans into searchable PDFs",
}


class PeopleField(forms.ModelMultipleChoiceField):
    widget = forms.CheckboxSelectMultiple

    def __init__(self, **options: Any) -> None:
        super().__init__(User.objects.none(), **options)

    def label_from_instance(self, person: User) -> str:
        return described(person, person.email if person.name else "")


class RolesForm(forms.Form):
    roles = forms.MultipleChoiceField(
        choices=[(role, described(role.label, duty)) for role, duty in DUTIES.items()],
        widget=forms.CheckboxSelectMultiple,
        initial=[Role.ANNOTATOR],
        error_messages={"required": "Choose at least one role."},
    )


class InvitationForm(RolesForm):
    email = forms.EmailField(label="E-mail address", widget=forms.EmailInput({"autofocus": True}))
    pools = forms.ModelMultipleChoiceField(
        Pool.objects.none(),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="An annotator gets work only as a member of a pool.",
    )
    field_order = ["email", "roles", "pools"]

    def __init__(self, inviter: User, **options: Any) -> None:
        super().__init__(**options)
        pools = Pool.objects.managed_by(inviter).order_by("name")
        offer(self, "pools", pools)
        if not pools:
            del self.fields["pools"]
        if not inviter.has_role(Role.ADMIN):
            del self.fields["roles"]


class JoinForm(forms.Form):
    name = forms.CharField(label="Your name", max_length=100)
    email = forms.EmailField(
        label="E-mail address", widget=forms.EmailInput({"autocomplete": "username"})
    )
    password = forms.CharField(
        strip=False,
        validators=[validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="At least 10 characters.",
    )

    def __init__(self, invitation: Invitation, **options: Any) -> None:
        super().__init__(initial={"name": invitation.name, "email": invitation.email}, **options)
        self.fields["email"].disabled = bool(invitation.email)


class PoolForm(forms.Form):
    name = forms.CharField(max_length=100, widget=forms.TextInput({"autofocus": True}))
    scripts = forms.MultipleChoiceField(
        label="Scripts its members read",
        choices=Script,
        initial=[Script.LATIN],
        required=False,
        widget=forms.CheckboxSelectMultiple({"class": "columns"}),
        help_text="Words flagged as non-English can go to a pool that reads their script.",
    )
    pay_per_answer = number_field(
        Pool, "pay_per_answer", label=f"Pay per answer ({settings.CURRENCY})"
    )
    pay_per_hour = number_field(Pool, "pay_per_hour", label=f"Pay per hour ({settings.CURRENCY})")
    mfa = forms.ChoiceField(
        label="Require two-factor sign-in",
        choices=Pool.Mfa,
        initial=Pool.Mfa.CONFIDENTIAL,
        help_text="Members then need an authenticator app on their phone.",
    )


class PoolChangeForm(PoolForm):
    managers = PeopleField(help_text="They choose its members. So does any admin.")

    def __init__(self, pool: Pool, **options: Any) -> None:
        fields = {name: getattr(pool, name) for name in PoolForm.base_fields}
        super().__init__(initial={**fields, "managers": pool.managers.all()}, **options)
        managers = User.objects.with_role(Role.MANAGER, Role.ADMIN)
        offer(self, "managers", managers.order_by("name"))


class MembersForm(forms.Form):
    people = PeopleField(label="Annotators who have an account")

    def __init__(self, pool: Pool, **options: Any) -> None:
        super().__init__(**options)
        self.candidates = User.objects.with_role(Role.ANNOTATOR).exclude(pools=pool)
        offer(self, "people", self.candidates.order_by("name"))


class TableForm(forms.Form):
    table = forms.FileField(
        label="Table of people",
        help_text="CSV, TSV or Excel, with an “email” column and, if you like, a “name” column.",
    )


class PublishForm(forms.Form):
    text = forms.CharField(max_length=100_000, widget=forms.Textarea({"rows": 18}))
    valid_days = number_field(
        Nda,
        "valid_days",
        label="Days that a signature lasts",
        help_text="Left empty, it lasts until the next version.",
    )


class SignForm(forms.Form):
    nda = forms.ModelChoiceField(Nda.objects.all(), widget=forms.HiddenInput)
    signed_name = forms.CharField(label="Your full name", max_length=100)
    agreed = forms.BooleanField(label="I have read this agreement and accept it")
