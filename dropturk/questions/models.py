from django.db import models
from django.db.models import Q
from django.utils import timezone

from dropturk.accounts.models import Role, User
from dropturk.datasets.models import Crop, Document
from dropturk.jobs.models import Answer, Job, Task
from dropturk.jobs.models.answers import MISTAKE_BELOW
from dropturk.jobs.reports.own_work import still_open_to

MAX_TEXT = 500


class QuestionQuerySet(models.QuerySet["Question"]):
    def visible_to(self, user: User) -> "QuestionQuerySet":
        """Those that this person may answer. A question is as private as its document."""
        if not user.has_role(Role.MANAGER):
            return self.none()
        documents = Document.objects.visible_to(user)
        about = Q(crop__document__in=documents) | Q(task__page__document__in=documents)
        return self.filter(about, job__in=Job.objects.visible_to(user))

    def asked_by(self, worker: User) -> "QuestionQuerySet":
        """Their own, for as long as they could be shown the word again."""
        return self.filter(still_open_to(worker, "task"), worker=worker)

    def waiting(self) -> "QuestionQuerySet":
        """A contest also ends when its answer stops being a mistake, as after any correction."""
        still_wrong = Q(contested__credit__lt=MISTAKE_BELOW)
        return self.filter(Q(contested=None) | still_wrong, replied_at=None)

    def in_full(self) -> "QuestionQuerySet":
        related = ("job", "worker", "replied_by", "contested", "task__page", "task__crop")
        return self.select_related(*related, "crop__image", "crop__label")


class Question(models.Model):
    """It may quote its document, so it is erased with that document's tasks."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="questions")
    task = models.ForeignKey(Task, models.CASCADE, related_name="questions")
    # The word that was on screen. A question about a page as a whole has none.
    crop = models.ForeignKey(Crop, models.CASCADE, null=True, related_name="+")
    worker = models.ForeignKey(User, models.PROTECT, related_name="+")
    text = models.CharField(max_length=MAX_TEXT, blank=True)
    # Set when the worker says that this answer of theirs was no mistake.
    contested = models.OneToOneField(Answer, models.CASCADE, null=True, related_name="contest")
    asked_at = models.DateTimeField(default=timezone.now)
    reply = models.CharField(max_length=MAX_TEXT, blank=True)
    replied_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    replied_at = models.DateTimeField(null=True)

    objects = QuestionQuerySet.as_manager()

    class Meta:
        constraints = [
            # The workbench may send any request twice.
            models.UniqueConstraint(
                fields=["task", "worker", "crop", "text"],
                condition=Q(contested=None),
                name="a_question_is_stored_once",
            )
        ]

    def __str__(self) -> str:
        return f"Question {self.pk}"

    @property
    def document_id(self) -> int:
        return self.task.document_id

    @property
    def is_upheld(self) -> bool:
        """Whether the contested answer no longer counts as a mistake."""
        return self.contested is not None and not self.contested.is_mistake

    @property
    def is_waiting(self) -> bool:
        return self.replied_at is None and not self.is_upheld
