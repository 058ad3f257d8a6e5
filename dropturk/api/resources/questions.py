from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers

from dropturk.accounts.models import Role
from dropturk.api.fields import Id, Input, text
from dropturk.api.output import ModelOutput
from dropturk.api.paging import Paged
from dropturk.api.resource import Resource, post
from dropturk.questions import actions
from dropturk.questions.models import MAX_TEXT, Question, QuestionQuerySet


class QuestionSerializer(ModelOutput):
    is_waiting = serializers.BooleanField()
    is_upheld = serializers.BooleanField()

    class Meta:
        model = Question
        fields = [
            "id",
            "job",
            "task",
            "crop",
            "worker",
            "text",
            "contested",
            "asked_at",
            "reply",
            "replied_by",
            "replied_at",
            "is_waiting",
            "is_upheld",
        ]


class QuestionQuery(Paged):
    job = Id()
    worker = Id()
    is_waiting = serializers.BooleanField()


class QuestionReply(Input):
    reply = serializers.CharField(max_length=MAX_TEXT)
    as_example = serializers.BooleanField(required=False)


class ContestDecision(Input):
    is_upheld = serializers.BooleanField(help_text="Whether the worker's answer becomes the label.")
    reply = text(MAX_TEXT)


class Questions(Resource):
    """What workers have asked about a word. With `contested`, they dispute a mistake of theirs."""

    roles = [Role.MANAGER]
    queryset = Question.objects.all()
    serializer_class = QuestionSerializer
    filters = QuestionQuery
    document_id = "document_id"

    def get_queryset(self) -> QuestionQuerySet:
        related = ("contested", "task__crop", "task__page")
        return Question.objects.visible_to(self.user).select_related(*related)

    def narrow(self, rows: QuerySet, is_waiting: bool | None = None, **lookups: Any) -> QuerySet:
        if is_waiting is not None:
            choose = rows.filter if is_waiting else rows.exclude
            rows = choose(pk__in=Question.objects.waiting())
        return rows.filter(**lookups)

    @post(QuestionReply)
    def answer(self, question: Question, reply: str, as_example: bool = False) -> None:
        """Answer a question, and with `as_example` show the answer to everyone in the job."""
        actions.answer_question(self.user, question, reply, as_example)

    @post(ContestDecision)
    def decide(self, question: Question, is_upheld: bool, reply: str = "") -> None:
        """Decide a contested mistake. The word's answers are then credited anew."""
        actions.decide_contest(self.user, question, is_upheld, reply)

    @post()
    def make_example(self, question: Question) -> None:
        """Show an answered question's word, with its answer, to everyone in the job."""
        actions.make_example(self.user, question)
