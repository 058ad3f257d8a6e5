from typing import Any

import msgspec
from django.core.files import File
from django.db.models import QuerySet
from django.http import HttpResponse
from rest_framework import serializers

from dropturk.accounts.models import Role, Script, User
from dropturk.api.fields import Id, Input, Number, given_dataset, ids, text, upload
from dropturk.api.output import WORK_FIELDS, Count, ModelOutput
from dropturk.api.paging import Paged
from dropturk.api.resource import IMAGE, Operation, Resource, creates, get, image_response, post
from dropturk.audit.models import Event
from dropturk.base.errors import Refused
from dropturk.base.text import MAX_TRANSCRIPTION
from dropturk.datasets import summaries
from dropturk.datasets.models import (
    BROWSING_ROLES,
    Crop,
    Dataset,
    Document,
    Flag,
    Label,
    Origin,
    Split,
)
from dropturk.jobs.actions import review
from dropturk.jobs.kinds.rules import TURNS, clean_detail
from dropturk.jobs.models import Answer
from dropturk.jobs.reports import search
from dropturk.jobs.reports.disputes import decisions, trace
from dropturk.label_import import actions
from dropturk.label_import.models import LabelImport
from dropturk.label_import.terms import Options, Report, Use


class LabelSerializer(ModelOutput):
    class Meta:
        model = Label
        fields = ["crop", "text", "flag", "origin", "confidence", "is_gold", "labelled_at"]


class CropSerializer(ModelOutput):
    label = LabelSerializer(allow_null=True)  # type: ignore[assignment]

    class Meta:
        model = Crop
        fields = [
            "id",
            "document",
            "page",
            "name",
            "quad",
            "position",
            "line",
            "is_line",
            "split",
            "reading",
            "confidence",
            "read_by",
            "script",
            "rotation",
            "label",
        ]


class AnswerSerializer(ModelOutput):
    suggestion = serializers.CharField(source="lease.suggestion")
    is_counted = serializers.SerializerMethodField()

    class Meta:
        model = Answer
        fields = [
            "id",
            "job",
            "task",
            "worker",
            "revision",
            "text",
            "flag",
            "detail",
            "milliseconds",
            "answered_at",
            "guidelines",
            "credit",
            "suggestion",
            "is_counted",
        ]

    def get_is_counted(self, answer: Answer) -> bool:
        return answer.slot_id is not None


class DecisionSerializer(ModelOutput):
    class Meta:
        model = Event
        fields = ["at", "actor", "action"]


class LabelImportSerializer(ModelOutput):
    class Meta:
        model = LabelImport
        fields = [*WORK_FIELDS, "dataset", "options", "is_confirmed"]


class SampleSerializer(serializers.Serializer):
    image = serializers.CharField()
    text = serializers.CharField()


class ReportSerializer(serializers.Serializer):
    problem_count = serializers.IntegerField()
    problems = serializers.ListField(child=serializers.CharField())
    changes_anything = serializers.BooleanField()
    counts = serializers.SerializerMethodField()
    samples = SampleSerializer(many=True)

    def get_counts(self, report: Report) -> dict[str, int]:
        return {outcome.name.lower(): count for outcome, count in report.counts.items()}


class Verdict(Input):
    """A text or a flag."""

    text = text(MAX_TRANSCRIPTION)
    flag = serializers.ChoiceField(Flag.values, allow_blank=True, required=False)
    turn = serializers.ChoiceField(TURNS, required=False, help_text="Clockwise, to set it upright.")
    script = serializers.ChoiceField(Script.values, required=False)

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        flag = given.get("flag", "")
        return {"text": given.get("text", ""), "flag": flag, "detail": clean_detail(flag, given)}


class LabelCorrection(Verdict):
    """A text or a flag."""

    seen_rotation = serializers.ChoiceField(
        [0, *TURNS],
        required=False,
        help_text="The crop's `rotation` when you looked. With it, a repeated turn does nothing.",
    )

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        return super().validate(given) | {"seen_rotation": given.get("seen_rotation")}


def documents_in(user: User, dataset: int | None) -> QuerySet[Document]:
    """Lists start from these. A further condition on the document would have every crop read."""
    visible = Document.objects.visible_to(user)
    return visible if dataset is None else visible.filter(dataset=dataset)


class CropQuery(Paged):
    dataset = Id()
    document = Id()
    page = Id()
    split = serializers.ChoiceField(Split.values)
    unlabelled = serializers.BooleanField(source="label__isnull")
    max_confidence = Number(source="confidence__lte", help_text="Of the model's reading.")


class Crops(Resource):
    """Words, each with the model's reading and any label."""

    roles = BROWSING_ROLES
    queryset = Crop.objects.select_related("label")
    serializer_class = CropSerializer
    filters = CropQuery
    document_id = "document_id"

    def narrow(self, rows: Any, **lookups: Any) -> QuerySet[Crop]:
        documents = documents_in(self.user, lookups.pop("dataset", None))
        crops = Crop.objects.current().select_related("label").filter(**lookups)
        if lookups.get("label__isnull"):
            unfinished = documents.filter(summaries.may_lack_labels())
            return crops.filter(document__in=summaries.listed_if_few(unfinished))
        return crops.filter(document__in=documents)

    @get(IMAGE)
    def image(self, crop: Crop) -> HttpResponse:
        """Its pixels. For many crops, make an export."""
        self.shown([crop])
        return image_response(bytes(crop.image.data))

    @get(AnswerSerializer, many=True)
    def answers(self, crop: Crop) -> QuerySet[Answer]:
        """Every answer ever given about it, counted or not."""
        self.shown([crop])
        return trace(crop)

    @get(DecisionSerializer, many=True)
    def decisions(self, crop: Crop) -> QuerySet[Event]:
        """What reviewers have done about it."""
        return decisions(crop)

    @post()
    def take_back(self, crop: Crop) -> None:
        """Undo the latest review or import of its label."""
        if not (decision := review.decision_to_take_back(crop)):
            raise Refused("This word's label was neither reviewed nor imported.")
        review.take_back(self.user, decision)

    @post(LabelCorrection)
    def correct(self, crop: Crop, **verdict: Any) -> None:
        """Set its label, as reviewed."""
        review.correct(self.user, crop, **verdict)


class LabelSearch(Input):
    document = Id(source="crop__document", required=False)
    q = serializers.CharField(max_length=200, required=False, help_text="Text or file name.")
    origin = serializers.ChoiceField(Origin.values, required=False)
    flag = serializers.ChoiceField(Flag.values, required=False)
    only = serializers.ChoiceField(list(search.NARROWINGS), required=False)


class LabelQuery(LabelSearch, Paged):
    dataset = Id()
    since = serializers.DateTimeField(source="labelled_at__gte")
    max_confidence = Number(source="confidence__lte")


class GoldChoice(LabelSearch):
    dataset = given_dataset()
    crops = ids(Id(), source="crop__in", required=False)
    is_gold = serializers.BooleanField()


class Labels(Resource):
    """What crops are agreed to say. A label has its crop's id."""

    roles = BROWSING_ROLES
    queryset = Label.objects.select_related("crop")
    serializer_class = LabelSerializer
    filters = LabelQuery
    document_id = "crop.document_id"

    def narrow(self, rows: QuerySet, q: str = "", only: str = "", **lookups: Any) -> QuerySet:
        documents = documents_in(self.user, lookups.pop("dataset", None))
        found = search.labels_in(documents, q, only, lookups.pop("flag", ""))
        return found.select_related("crop").filter(**lookups)

    @post(GoldChoice, detail=False, gives=Count, roles=[Role.MANAGER])
    def set_gold(self, dataset: Dataset, is_gold: bool, **wanted: Any) -> int:
        """Say whether the labels that match test workers. Only reviewed and imported ones can."""
        labels = self.narrow(self.get_queryset(), dataset=dataset.pk, **wanted)
        return review.set_gold(self.user, labels, is_gold)


class NewLabelImport(Input):
    dataset = given_dataset()
    files = serializers.ListField(child=upload(), allow_empty=False)
    use = serializers.ChoiceField(Use.values, default=Use.LABELS.value)
    whole_pages = serializers.BooleanField(
        default=True, help_text="Files of boxes cover every word on their pages."
    )
    replace = serializers.BooleanField(default=False, help_text="Overrule existing labels.")
    empty_is_blank = serializers.BooleanField(default=False)
    model_name = text(100, help_text="The model that suggestions or predictions come from.")


class LabelImports(Resource):
    """Your imports of label files. Each is `done` twice: previewed, then applied once confirmed."""

    roles = BROWSING_ROLES
    queryset = LabelImport.objects.all()
    serializer_class = LabelImportSerializer

    @creates(NewLabelImport, LabelImportSerializer, is_upload=True)
    def create(self, dataset: Dataset, files: list[File], **options: Any) -> LabelImport:
        """Upload label files for a preview. No label changes yet."""
        return actions.start_import(self.user, dataset, files, msgspec.convert(options, Options))

    @get(ReportSerializer)
    def report(self, upload: LabelImport) -> Report:
        """What would change or has changed, and each file or row that cannot go in."""
        return actions.report_of(self.user, upload)

    @post()
    def confirm(self, upload: LabelImport) -> None:
        """Write the labels, in the background."""
        actions.confirm_import(self.user, upload)

    @Operation()
    def destroy(self, upload: LabelImport) -> None:
        """Discard an import that is not confirmed."""
        actions.discard_import(self.user, upload)
