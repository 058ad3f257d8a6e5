"""The labels of a template's fields, and the runs that learn from them."""

from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse
from rest_framework import serializers

from dropturk.accounts.models import Role
from dropturk.api.fields import Id, Input, Row, given_dataset, ids, text, upload
from dropturk.api.output import WORK_FIELDS, ModelOutput
from dropturk.api.paging import Paged
from dropturk.api.resource import ZIP, Resource, creates, get, post
from dropturk.api.resources.models import CheckSerializer, Promotion
from dropturk.audit.actions import record_seen
from dropturk.datasets.models import BROWSING_ROLES, Dataset, Page
from dropturk.field_models.models import FieldModel
from dropturk.fields import actions, examples, exporting, importing, provenance, rollout
from dropturk.fields.models import FieldRun
from dropturk.jobs import field_labels
from dropturk.jobs.actions import fields as review
from dropturk.jobs.actions.templating import all_templates
from dropturk.jobs.models import Template
from dropturk.registry.models import Stage
from dropturk.training.gate import Check
from ocr_bridge.fields.schema import Value


class FieldValue(serializers.Serializer):
    field = serializers.CharField()
    text = serializers.CharField()
    box = serializers.ListField(child=serializers.IntegerField(), allow_null=True)


class FoundValue(FieldValue):
    page = serializers.IntegerField()
    confidence = serializers.FloatField()


class GivenText(Input):
    text = serializers.CharField()
    box = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=10**6),
        min_length=4,
        max_length=4,
        required=False,
        allow_null=True,
        help_text="Left, top, right and bottom. Without it, the value is looked for by its text.",
    )
    page = serializers.IntegerField(min_value=1, required=False)


class GivenValue(GivenText):
    field = serializers.CharField()


def as_value(given: dict[str, Any]) -> Value:
    return field_labels.values_in([given])[0]


class DatasetChoice(Input):
    dataset = given_dataset()


class PageChoice(Input):
    page = Row(lambda user: examples.visible_pages(user, Dataset.objects.given_to(user)))


class FieldLabelQuery(DatasetChoice, Paged):
    pass


class FieldReview(PageChoice):
    values = serializers.ListField(child=GivenValue(), max_length=field_labels.MAX_VALUES)
    is_gold = serializers.BooleanField(required=False)


class TakingBack(PageChoice):
    decision = Id()


class FieldExport(DatasetChoice):
    format = serializers.ChoiceField(list(exporting.FORMATS), default="json")


class FieldImport(DatasetChoice):
    file = upload()
    as_gold = serializers.BooleanField(default=False)


class ScanChoice(Input):
    is_used = serializers.BooleanField(default=True)


class FieldLabelSerializer(serializers.Serializer):
    page = serializers.IntegerField(source="page.pk")
    document = serializers.IntegerField(source="page.document_id")
    split = serializers.CharField(source="page.split")
    origin = serializers.CharField(source="label.origin")
    is_gold = serializers.BooleanField(source="label.is_gold")
    decision = serializers.IntegerField(source="label.decision.pk", allow_null=True)
    values = FieldValue(source="label.values", many=True)


class FieldImportReport(serializers.Serializer):
    labelled = serializers.IntegerField()
    unchanged = serializers.IntegerField()
    reviewed = serializers.IntegerField(help_text="Pages that kept a reviewer's label.")
    unmatched = serializers.ListField(child=serializers.CharField())


class FieldTemplateSerializer(ModelOutput):
    class Meta:
        model = Template
        fields = ["id", "name", "version", "schema"]


class FieldTemplates(Resource):
    """The templates that have fields, and their labels. They are made under `templates`."""

    roles = BROWSING_ROLES
    queryset = Template.objects.all()
    serializer_class = FieldTemplateSerializer

    def get_queryset(self) -> QuerySet[Template]:
        versions = all_templates() if self.action == "list" else Template.objects.all()
        return Template.objects.filter(pk__in=versions.values("pk"), schema__isnull=False)

    @get(FieldLabelSerializer, FieldLabelQuery, many=True)
    def labels(
        self, template: Template, limit: int, cursor: int = 0, dataset: Dataset | None = None
    ) -> Any:
        """One entry for each labelled page."""
        datasets = [dataset] if dataset else Dataset.objects.given_to(self.user)
        labelled = examples.labelled(self.user, template, datasets)
        pages = self.cursor.fetch(self.request, labelled, limit, cursor)
        labels = field_labels.labels_of(template, [page.pk for page in pages])
        record_seen(self.user, (page.document_id for page in pages))
        return [{"page": page, "label": labels[page.pk]} for page in pages]

    @post(FieldReview)
    def decide(self, template: Template, page: Page, values: Any, **gold: bool) -> None:
        """Set all of a page's values, as a reviewer. It settles any dispute on the page."""
        read = field_labels.read_page(page)
        given = field_labels.with_places(read, [as_value(each) for each in values])
        review.decide(self.user, template, page, given, is_gold=gold.get("is_gold"))

    @post(TakingBack)
    def take_back(self, template: Template, page: Page, decision: int) -> None:
        """Undo a review or an import on one page, which returns to what stood before."""
        review.take_back(self.user, template, page, decision)

    @post(FieldImport, gives=FieldImportReport, is_upload=True)
    def upload(self, template: Template, **given: Any) -> importing.Report:
        """Import a Label Studio JSON export, or a file as `ocr-bridge learn-fields` takes it."""
        return importing.import_labels(self.user, template, **given)

    @get(ZIP, FieldExport)
    def export(self, template: Template, dataset: Dataset, **chosen: str) -> FileResponse:
        """The labels and their pages."""
        return exporting.export_labels(self.user, template, dataset, chosen["format"])

    @post(ScanChoice)
    def use_for_scans(self, template: Template, is_used: bool) -> None:
        """Have new scans get this template's fields, or stop that."""
        actions.use_for_scans(self.user, template, is_used=is_used)


class FieldModelSerializer(ModelOutput):
    class Meta:
        model = FieldModel
        fields = ["id", "name", "stage", "percent", "privacy", "has_withdrawn_data", "disagreement"]


class FieldRunSerializer(ModelOutput):
    model = FieldModelSerializer(allow_null=True)
    comparison = serializers.SerializerMethodField(
        help_text="The counts of its latest comparison, by field. Null while that is under way."
    )

    class Meta:
        model = FieldRun
        fields = [
            *WORK_FIELDS,
            "template",
            "goal",
            "datasets",
            "seed",
            "privacy",
            "data_sha256",
            "report",
            "model",
            "comparison",
        ]

    def get_comparison(self, run: FieldRun) -> dict[str, Any] | None:
        latest = max(run.comparisons.all(), key=lambda each: each.pk, default=None)
        return latest.figures if latest else None


class NewFieldRun(Input):
    template = Row(lambda _: Template.objects.filter(schema__isnull=False))
    datasets = ids(given_dataset())
    goal = text(300)
    seed = serializers.IntegerField(default=0)


class FieldRuns(Resource):
    """Training runs of field models. Each is compared with what is live once it ends."""

    roles = [Role.ENGINEER]
    queryset = FieldRun.objects.all()
    serializer_class = FieldRunSerializer

    def get_queryset(self) -> QuerySet[FieldRun]:
        runs = super().get_queryset().select_related("model").defer("curve")
        return runs.prefetch_related("datasets", "comparisons")

    @creates(NewFieldRun, FieldRunSerializer)
    def create(self, **new: Any) -> FieldRun:
        """Learn a template's fields from the labelled training pages of some data sets."""
        return actions.start_run(self.user, **new)

    @post()
    def cancel(self, run: FieldRun) -> None:
        """Stop it."""
        actions.cancel_run(self.user, run)

    @post()
    def compare(self, run: FieldRun) -> None:
        """Score its model again, beside what is live now."""
        actions.start_comparison(self.user, run)

    @get(CheckSerializer, many=True)
    def objections(self, run: FieldRun) -> "list[Check]":
        """What the gate holds against its model. With none, it may serve."""
        return [] if run.model and run.model.stage == Stage.LIVE else rollout.objections(run)

    @post(Promotion)
    def promote(self, run: FieldRun, **promotion: Any) -> None:
        """Move its model to a stage. Canary and live are behind the gate."""
        rollout.promote(self.user, run, **promotion)

    @post()
    def roll_back(self, run: FieldRun) -> None:
        """Take its model out of service. If it was live, what it replaced serves again."""
        rollout.roll_back(self.user, run)

    @get(ZIP)
    def download(self, run: FieldRun) -> FileResponse:
        """The model's folder, for `ocr-bridge fields --model`."""
        return provenance.download_model(self.user, run)
