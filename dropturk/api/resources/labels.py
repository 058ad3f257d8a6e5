from typing import Any

import msgspec
from django.core.files import File
from django.db.models import QuerySet
from django.http import HttpResponse
from rest_framework import serializers

from dropturk.accounts.models import Role, Script
from dropturk.api.fields import Id, Input, Number, given_dataset, ids, text, upload
from dropturk.api.paging import Paged
from dropturk.api.resource import IMAGE, Operation, Resource, creates, get, image_response, post
from dropturk.api.shapes import WORK, Count, Derived, shape
from dropturk.audit.models import Event
from dropturk.base.text import MAX_TRANSCRIPTION
from dropturk.datasets.label_import.terms import Options, Report, Sample, Use
from dropturk.datasets.models import BROWSING_ROLES, Crop, Dataset, Flag, Label, Origin, Split
from dropturk.exports import imports
from dropturk.exports.models import LabelImport
from dropturk.jobs import review
from dropturk.jobs.kinds.rules import TURNS, clean_detail
from dropturk.jobs.models import Answer
from dropturk.jobs.stats import search
from dropturk.jobs.stats.disputes import decisions, trace

LABEL = shape(Label, "crop text flag origin confidence is_gold labelled_at")
CROP = shape(
    Crop,
    "id document page name quad position line split reading confidence read_by script",
    label=LABEL(allow_null=True),
)
ANSWER = shape(
    Answer,
    "id job task worker revision text flag detail milliseconds answered_at credit",
    suggestion=serializers.CharField(source="lease.suggestion"),
    is_counted=Derived(lambda answer: answer.place_id is not None, serializers.BooleanField()),
)
DECISION = shape(Event, "at actor action", called="Decision")
LABEL_IMPORT = shape(LabelImport, f"{WORK} dataset options is_confirmed")
REPORT = shape(
    Report,
    "problem_count problems changes_anything",
    counts=Derived(
        lambda report: {outcome.name.lower(): count for outcome, count in report.counts.items()},
        serializers.DictField(child=serializers.IntegerField()),
    ),
    samples=shape(Sample, "image text")(many=True),
)


class Verdict(Input):
    """A text or a flag."""

    text = text(MAX_TRANSCRIPTION)
    flag = serializers.ChoiceField(Flag.values, allow_blank=True, required=False)
    turn = serializers.ChoiceField(TURNS, required=False, help_text="Clockwise, to set it upright.")
    script = serializers.ChoiceField(Script.values, required=False)

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        flag = given.get("flag", "")
        return {"text": given.get("text", ""), "flag": flag, "detail": clean_detail(flag, given)}


class CropQuery(Paged):
    dataset = Id(source="document__dataset")
    document = Id()
    page = Id()
    split = serializers.ChoiceField(Split.values)
    unlabelled = serializers.BooleanField(source="label__isnull")
    max_confidence = Number(source="confidence__lte", help_text="Of the model's reading.")


class Crops(Resource):
    """Words, each with the model's reading and any label."""

    roles = BROWSING_ROLES
    queryset = Crop.objects.select_related("label")
    shape, filters, document_id = CROP, CropQuery, "document_id"

    def narrow(self, rows: Any, **lookups: Any) -> QuerySet[Crop]:
        return rows.current().filter(**lookups)

    @get(IMAGE)
    def image(self, crop: Crop) -> HttpResponse:
        """Its pixels. For many crops, make an export."""
        self.shown([crop])
        return image_response(bytes(crop.image.data))

    @get(ANSWER, many=True)
    def answers(self, crop: Crop) -> QuerySet[Answer]:
        """Every answer ever given about it, counted or not."""
        self.shown([crop])
        return trace(crop)

    @get(DECISION, many=True)
    def decisions(self, crop: Crop) -> QuerySet[Event]:
        """What reviewers have done about it."""
        return decisions(crop)

    @post(Verdict)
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
    dataset = Id(source="crop__document__dataset")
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
    shape, filters, document_id = LABEL, LabelQuery, "crop.document_id"

    def narrow(self, rows: QuerySet, q: str = "", only: str = "", **lookups: Any) -> QuerySet:
        found = search.matching(rows, q) if q else rows
        return (search.narrowed(found, only) if only else found).filter(**lookups)

    @post(GoldChoice, detail=False, gives=Count, roles=[Role.MANAGER])
    def set_gold(self, dataset: Dataset, is_gold: bool, **wanted: Any) -> int:
        """Say whether the labels that match test workers. Only reviewed and imported ones can."""
        labels = self.narrow(self.get_queryset(), crop__document__dataset=dataset, **wanted)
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


class LabelImports(Resource):
    """Your imports of label files. Each is `done` twice: previewed, then applied once confirmed."""

    roles = BROWSING_ROLES
    queryset = LabelImport.objects.all()
    shape = LABEL_IMPORT

    @creates(NewLabelImport, LABEL_IMPORT, is_upload=True)
    def create(self, dataset: Dataset, files: list[File], **options: Any) -> LabelImport:
        """Upload label files for a preview. No label changes yet."""
        return imports.start_import(self.user, dataset, files, msgspec.convert(options, Options))

    @get(REPORT)
    def report(self, upload: LabelImport) -> Report:
        """What would change or has changed, and each file or row that cannot go in."""
        return imports.report_of(self.user, upload)

    @post()
    def confirm(self, upload: LabelImport) -> None:
        """Write the labels, in the background."""
        imports.confirm_import(self.user, upload)

    @Operation()
    def destroy(self, upload: LabelImport) -> None:
        """Discard an import that is not confirmed."""
        imports.discard_import(self.user, upload)
