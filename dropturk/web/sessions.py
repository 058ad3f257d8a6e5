"""Django's sessions and allauth's backend, which every workbench request begins with."""

from typing import Any

from allauth.account.auth_backends import AuthenticationBackend
from django.contrib.sessions.backends import db
from django.utils import timezone

from dropturk.accounts.models import User
from dropturk.jobs import queries


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        found = queries.session_data(self.session_key, timezone.now())
        return self.decode(found[0]) if found else super().load()


class Backend(AuthenticationBackend):
    def get_user(self, user_id: int) -> User | None:
        return next(filter(self.user_can_authenticate, queries.user_by_id(user_id)), None)
