from django.db import transaction

from dropturk.accounts import invitations
from dropturk.accounts.models import Invitation, Role, User
from dropturk.datasets.actions import adopt_operator_documents


@transaction.atomic
def join(invitation: Invitation, name: str, password: str, email: str = "") -> User:
    """Accept an invitation. The first admin also gets what was imported before they came."""
    person = invitations.accept(invitation, name, password, email)
    if list(User.objects.with_role(Role.ADMIN)) == [person]:
        adopt_operator_documents(person)
    return person
