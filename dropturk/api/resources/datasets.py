from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from rest_framework import serializers
from rest_framework.response import Response

from dropturk.accounts.models import Role, User
from dropturk.accounts.privacy import Privacy
from dropturk.api.fields import Id, Input, Row, given_dataset, ids, text, upload
from dropturk.api.output import WORK_FIELDS, ModelOutput
from dropturk.api.paging import Paged
from dropturk.api.resource import IMAGE, Operation, Resource, creates, get, image_response, post
from dropturk.api.resources.models import Overrule, any_model
from dropturk.audit.actions import record_seen
from dropturk.base.work import Status
from dropturk.datasets import actions, ready_cut
from dropturk.datasets.models import BROWSING_ROLES, Dataset, Document, Page, Split, Unit
from dropturk.datasets.stats import Counts, counts_of
from dropturk.jobs.reports.workforces import WorkforceOption, workforces
from dropturk.marketplaces.crowds import prepare_pools
from dropturk.registry.models import OcrModel
from dropturk.training import rollout
from dropturk.workflows import retention
from dropturk.workflows.erasure_counts import Withdrawal, require_meant, withdrawal_of
from dropturk.workflows.reclassify import reclassify

STEWARDS = (Role.MANAGER, Role.ADMIN)


class DatasetSerializer(ModelOutput):
    class Meta:
        model = Dataset
        fields = ["id", "name", "privacy", "unit", "staff", "model", "expires_at", "created_at"]


class CountsSerializer(serializers.Serializer):
    files = serializers.IntegerField()
    unfinished = serializers.IntegerField()
    failed = serializers.IntegerField()
    pages = serializers.IntegerField()
    words = serializers.IntegerField()
    lines = serializers.IntegerField()
    labelled = serializers.IntegerField()


class ErasedSerializer(serializers.Serializer):
    files = serializers.IntegerField()
    pages = serializers.IntegerField()
    words = serializers.IntegerField()
    lines = serializers.IntegerField()
    labels = serializers.IntegerField()
    answers = serializers.IntegerField()
    exports = serializers.IntegerField()


class SharedSerializer(serializers.Serializer):
    document = serializers.IntegerField(allow_null=True, help_text="Null if you may not see it.")
    name = serializers.CharField(allow_null=True)
    crops = serializers.IntegerField(help_text="Ready-cut crops in common, or 0 for whole files.")


class WithdrawalSerializer(serializers.Serializer):
    erased = ErasedSerializer()
    stays_count = serializers.IntegerField()
    stays = SharedSerializer(
        many=True, help_text="Earlier uploads of the same things: the first 20."
    )
    also_leaves = SharedSerializer(many=True, help_text="Later uploads of things that go with it.")


class WorkforceSerializer(serializers.Serializer):
    barred_because = serializers.CharField(allow_null=True)
    members = serializers.IntegerField()
    ready = serializers.IntegerField()
    pool = serializers.IntegerField(source="pool.pk", allow_null=True)
    name = serializers.CharField(source="pool.name", allow_null=True)
    service = serializers.CharField(source="pool.crowd.service", allow_null=True)


class DocumentSerializer(ModelOutput):
    class Meta:
        model = Document
        fields = [*WORK_FIELDS, "dataset", "uploader", "name", "kind", "sha256", "page_count"]


class PageSerializer(ModelOutput):
    class Meta:
        model = Page
        fields = ["id", "document", "number", "width", "height", "rotation", "split", "is_complete"]


class DatasetQuery(Paged):
    name = serializers.CharField(source="name__iexact", max_length=100)
    privacy = serializers.ChoiceField(Privacy.values)


class NewDataset(Input):
    name = serializers.CharField()
    privacy = serializers.ChoiceField(Privacy.values, default=Privacy.CONFIDENTIAL.value)
    unit = serializers.ChoiceField(Unit.values, default=Unit.WORDS.value)


class UnitChoice(Input):
    unit = serializers.ChoiceField(Unit.values)


class Reclassification(Input):
    privacy = serializers.ChoiceField(Privacy.values)
    reason = text(500)


class Staffing(Input):
    staff = ids(Row(lambda _: User.objects.with_role(*BROWSING_ROLES)))


class Expiry(Input):
    expires_at = serializers.DateTimeField(allow_null=True)
    erase_now = serializers.BooleanField(
        default=False, help_text="Needed for a time that is past or less than a day away."
    )


class Specialist(Overrule):
    model = any_model(allow_null=True)


class Datasets(Resource):
    """The data sets that you were given. An admin sees the names and counts of all."""

    roles = (*BROWSING_ROLES, Role.ADMIN)
    queryset = Dataset.objects.prefetch_related("staff")
    serializer_class = DatasetSerializer
    filters = DatasetQuery

    @creates(NewDataset, DatasetSerializer, roles=BROWSING_ROLES)
    def create(self, name: str, privacy: str, unit: str) -> Dataset:
        """Make an empty data set."""
        return actions.create_dataset(self.user, name, privacy, unit)

    @get(CountsSerializer)
    def counts(self, dataset: Dataset) -> Counts:
        """Its files, pages, words and lines. Every file is cut once `unfinished` is 0."""
        return counts_of(dataset)

    @get(WorkforceSerializer, many=True, roles=[Role.MANAGER])
    def workforces(self, dataset: Dataset) -> list[WorkforceOption]:
        """Who could do a job on it, the most suitable first. A null pool is you alone."""
        actions.require_given(self.user, dataset)
        off = prepare_pools()
        return [w for w in workforces(self.user, dataset) if not (w.pool and w.pool.pk in off)]

    @post(Reclassification, roles=STEWARDS)
    def reclassify(self, dataset: Dataset, **change: str) -> None:
        """Change its privacy class. Loosening takes an admin and a reason."""
        reclassify(self.user, dataset, **change)

    @post(Staffing, roles=STEWARDS)
    def give(self, dataset: Dataset, staff: list[User]) -> None:
        """Set all the managers and engineers who work on it."""
        actions.give_dataset(self.user, dataset, staff)

    @post(UnitChoice, roles=STEWARDS)
    def set_unit(self, dataset: Dataset, unit: str) -> None:
        """Cut the files that are added from now on into words, or into lines."""
        actions.set_unit(self.user, dataset, unit)

    @post(Expiry, roles=STEWARDS)
    def set_expiry(self, dataset: Dataset, expires_at: datetime | None, erase_now: bool) -> None:
        """At that time its files, words, answers and exports go for good. Null keeps them."""
        actions.require_steward(self.user, dataset)
        require_meant(dataset, expires_at, erase_now)
        retention.set_expiry(self.user, dataset, expires_at)

    @post(Specialist, roles=[Role.ENGINEER])
    def set_model(self, dataset: Dataset, model: OcrModel | None, override: bool) -> None:
        """Have this model read it. With null, the live model does again."""
        rollout.assign(self.user, dataset, model, override=override)


class DocumentQuery(Paged):
    dataset = Id()
    status = serializers.ChoiceField(Status.values)
    name = serializers.CharField(max_length=255)
    sha256 = serializers.CharField(max_length=64)
    upload = Id(help_text="A document, and if it is a zip every file that it held.")


class NewDocument(Input):
    dataset = given_dataset()
    file = upload()
    kind = serializers.ChoiceField(
        [kind for kind in Document.Kind.values if kind != Document.Kind.ARCHIVE],
        default=Document.Kind.PAGES.value,
        help_text="Whole pages, ready-cut crops, or crops in a folder for each writer.",
    )


class Documents(Resource):
    """Uploaded files. A zip becomes a document for each file in it."""

    roles = BROWSING_ROLES
    queryset = Document.objects.all()
    serializer_class = DocumentSerializer
    filters = DocumentQuery

    def narrow(self, rows: Any, upload: int | None = None, **lookups: Any) -> QuerySet[Document]:
        return (rows.brought_by([upload]) if upload else rows).filter(**lookups)

    @creates(NewDocument, DocumentSerializer, is_upload=True, may_exist=True)
    def create(self, **new: Any) -> Response:
        """Upload a file, to be cut in the background. One that is there already gives 200."""
        document, is_new = actions.add_document(self.user, **new)
        # Somebody else may have brought it first, under a name that is theirs to see.
        if not self.get_queryset().contains(document):
            document.name = new["file"].name
        return Response(self.serialize(DocumentSerializer, document), 201 if is_new else 200)

    @get(WithdrawalSerializer)
    def withdrawal(self, document: Document) -> Withdrawal:
        """What withdrawing it would erase, and what would stay because it came earlier."""
        return withdrawal_of(self.user, document)

    @post()
    def cut_as_pages(self, document: Document) -> None:
        """Replace the ready-cut crops of an upload that really held whole pages."""
        ready_cut.cut_as_pages(self.user, document)

    @Operation()
    def destroy(self, document: Document) -> Response:
        """Withdraw it, with its crops, answers and labels, and the exports that hold it.

        If some of what it held came earlier in another upload, that stays, and the answer is 200
        with the body of `withdrawal`.
        """
        withdrawal = withdrawal_of(self.user, document)
        retention.withdraw_document(self.user, document)
        if withdrawal.stays:
            return Response(self.serialize(WithdrawalSerializer, withdrawal))
        return Response(status=204)


class PageQuery(Paged):
    dataset = Id(source="document__dataset")
    document = Id()
    split = serializers.ChoiceField(Split.values)
    is_complete = serializers.BooleanField()


class Pages(Resource):
    """The pages of documents, each turned upright."""

    roles = BROWSING_ROLES
    queryset = Page.objects.all()
    serializer_class = PageSerializer
    filters = PageQuery

    def get_queryset(self) -> QuerySet[Page]:
        return Page.objects.filter(document__in=Document.objects.visible_to(self.user))

    @get(IMAGE)
    def image(self, page: Page) -> HttpResponse:
        """The pixels that its crops' corners refer to."""
        record_seen(self.user, [page.document_id])
        with page.image.open("rb") as stored:
            return image_response(stored.read())
