from rest_framework import serializers

from dropturk.accounts.models import Role
from dropturk.api.output import ModelOutput
from dropturk.api.paging import Paged
from dropturk.api.resource import Resource, post
from dropturk.notifications import actions
from dropturk.notifications.models import Notification, Topic


class NotificationSerializer(ModelOutput):
    class Meta:
        model = Notification
        fields = ["id", "topic", "text", "path", "created_at", "read_at"]


class NotificationQuery(Paged):
    topic = serializers.ChoiceField(Topic.values)
    is_unread = serializers.BooleanField(source="read_at__isnull")


class Notifications(Resource):
    """What needs you now. They are gathered every minute, and each goes when its cause does."""

    roles = [Role.MANAGER, Role.ENGINEER]
    queryset = Notification.objects.all()
    serializer_class = NotificationSerializer
    filters = NotificationQuery

    @post()
    def read(self, notification: Notification) -> None:
        """Mark it as read, which also keeps it out of your mail."""
        actions.mark_read(self.user, [notification.pk])
