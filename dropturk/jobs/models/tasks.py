from django.db import models
from django.db.models import Exists, OuterRef, Q

from dropturk.datasets.models import Crop, Document, Flag, Origin, Page
from dropturk.jobs.models.exposure import Hold
from dropturk.jobs.models.jobs import Job


class TaskQuerySet(models.QuerySet["Task"]):
    def unfinished(self) -> "TaskQuerySet":
        return self.filter(state__in=Task.UNFINISHED)

    def about(self, documents: models.QuerySet[Document]) -> "TaskQuerySet":
        return self.filter(Q(crop__document__in=documents) | Q(page__document__in=documents))


class Task(models.Model):
    """One question: about a crop, or about a whole page. Only `jobs.outcomes` changes it."""

    class State(models.TextChoices):
        OPEN = "open"
        # Kept from an outside crowd until a manager releases it.
        HELD = "held"
        REVIEW = "review"
        DONE = "done"
        # Its label is known already. It is asked to test workers, and is in none of the totals.
        GOLD = "gold"
        # Nobody needs it answered: its job has ended, or a rotation was taken back.
        # It is in none of the totals, and the answers that it got are kept.
        CANCELLED = "cancelled"

    class Closer(models.TextChoices):
        PEOPLE = "people"
        MODEL = "model"
        REVIEWER = "reviewer"
        # Someone typed the whole page that the crop is on, or redrew its boxes.
        PAGE = "page"

    UNFINISHED = (State.OPEN, State.HELD, State.REVIEW)

    job = models.ForeignKey(Job, models.CASCADE, related_name="tasks", db_index=False)
    crop = models.ForeignKey(Crop, models.CASCADE, null=True, related_name="tasks")
    page = models.ForeignKey(Page, models.CASCADE, null=True, related_name="tasks", db_index=False)
    # The crop's rotation when it was asked. A turn in an answer starts from here.
    rotation = models.PositiveSmallIntegerField(default=0)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    # It is in review only because nobody is left to answer, and reopens when somebody comes.
    is_stranded = models.BooleanField(default=False)
    # A manager has said that a majority of the answers it has is enough.
    is_accepted = models.BooleanField(default=False)
    # The model could have labelled it, and people are asked in order to check on that.
    is_audit = models.BooleanField(default=False)

    # Its result, once it is done. The votes were weighed by each voter's accuracy at that moment,
    # so the result is stored, and is worked out again only when the votes change.
    closed_at = models.DateTimeField(null=True)
    closed_by = models.CharField(max_length=8, choices=Closer, blank=True)
    # For a page of fields, the agreed values as JSON.
    text = models.TextField(blank=True)
    flag = models.CharField(max_length=12, choices=Flag, blank=True)
    turn = models.PositiveSmallIntegerField(default=0)
    script = models.CharField(max_length=4, blank=True)
    origin = models.CharField(max_length=10, choices=Origin, blank=True)
    confidence = models.FloatField(default=0)
    # The chance that the model's reading is right, and its key in `JobTotals.bands`.
    model_credit = models.FloatField(null=True)
    model_band = models.CharField(max_length=24, blank=True)

    objects = TaskQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["job", "state", "id"], name="tasks_by_state"),
            models.Index(fields=["page"], condition=Q(page__isnull=False), name="tasks_of_a_page"),
        ]
        constraints = [
            models.CheckConstraint(
                condition=Q(crop__isnull=True) ^ Q(page__isnull=True), name="task_is_crop_or_page"
            )
        ]

    def __str__(self) -> str:
        return f"Task {self.pk}"

    @property
    def document_id(self) -> int:
        subject = self.crop or self.page
        assert subject
        return subject.document_id

    @property
    def has_own_result(self) -> bool:
        """Whether its votes, or the model, closed it. Otherwise a decision did, or nothing has."""
        return self.closed_by in (Task.Closer.PEOPLE, Task.Closer.MODEL)


def is_held_back() -> Q:
    """For a query on tasks. A whole page is held back with any of its words."""
    holds = Hold.objects.in_force()
    about_crop, about_page = Q(crop=OuterRef("crop")), Q(crop__page=OuterRef("page"))
    return Q(Exists(holds.filter(about_crop))) | Q(Exists(holds.filter(about_page)))
