from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse, Http404, HttpResponse, StreamingHttpResponse
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from dropturk.accounts.models import Pool, Role
from dropturk.api.fields import Id, Input, Row, ids, upload
from dropturk.api.output import WORK_FIELDS, ModelOutput
from dropturk.api.paging import Paged
from dropturk.api.resource import (
    FILE,
    IMAGE,
    ZIP,
    Operation,
    Resource,
    Routes,
    creates,
    get,
    image_response,
    post,
)
from dropturk.api.resources.fields import FoundValue, GivenText, as_value
from dropturk.base.errors import Refused
from dropturk.base.work import Status
from dropturk.jobs.models import Template
from dropturk.registry.models import OcrModel, Stage
from dropturk.scans import actions, bundles, donating, field_tables, field_values, results, search
from dropturk.scans.models import DonationProgramme, Scan, ScanPage, ScanQuerySet
from dropturk.workflows import retention
from ocr_bridge.page import Word


class ScanWord(serializers.Serializer):
    position = serializers.IntegerField()
    text = serializers.CharField()
    box = serializers.ListField(child=serializers.IntegerField())
    confidence = serializers.FloatField()
    is_typeset = serializers.BooleanField(
        help_text="Real text in the PDF, which takes no correction."
    )


def word_records(words: dict[int, Word], page: ScanPage) -> list[dict[str, Any]]:
    """Built by hand, since a list of pages has tens of thousands of words."""
    typeset = set(page.typeset or ())
    return [
        {
            "position": position,
            "text": word.text,
            "box": word.box,
            "confidence": word.confidence,
            "is_typeset": position in typeset,
        }
        for position, word in words.items()
    ]


class ScanSerializer(ModelOutput):
    is_donated = serializers.SerializerMethodField()
    notes = serializers.SerializerMethodField(help_text="What the PDF lacks that the original has.")

    class Meta:
        model = Scan
        fields = [
            *WORK_FIELDS,
            "name",
            "batch",
            "model",
            "page_count",
            "fields",
            "field_template",
            "is_donated",
            "notes",
        ]

    def to_representation(self, scan: Scan) -> dict[str, Any]:
        return super().to_representation(scan) | {"fields": field_values.usual_fields(scan)}

    def get_is_donated(self, scan: Scan) -> bool:
        return getattr(scan, "is_donated", False)

    def get_notes(self, scan: Scan) -> list[str]:
        return scan.notes or []


class ScanPageSerializer(ModelOutput):
    words = serializers.SerializerMethodField()
    removed_words = serializers.SerializerMethodField(help_text="Each can be restored.")
    unread = serializers.SerializerMethodField(help_text="Boxes of writing that gave no words.")

    class Meta:
        model = ScanPage
        fields = [
            "id",
            "scan",
            "number",
            "width",
            "height",
            "rotation",
            "words",
            "removed_words",
            "unread",
        ]

    @extend_schema_field(ScanWord(many=True))
    def get_words(self, page: ScanPage) -> list[dict[str, Any]]:
        return word_records(page.corrected_words, page)

    @extend_schema_field(ScanWord(many=True))
    def get_removed_words(self, page: ScanPage) -> list[dict[str, Any]]:
        return word_records(page.removed_words, page)

    def get_unread(self, page: ScanPage) -> list[list[int]]:
        return [list(box) for box in page.found_layout.unread]


class HitSerializer(serializers.Serializer):
    scan = serializers.IntegerField(source="page.scan_id")
    name = serializers.CharField(source="page.scan.name")
    page = serializers.IntegerField(source="page.pk")
    number = serializers.IntegerField(source="page.number")
    snippet = serializers.SerializerMethodField()
    matches = serializers.SerializerMethodField()

    def get_snippet(self, hit: search.Hit) -> str:
        return " ".join((text for text, _ in hit.snippet))

    def get_matches(self, hit: search.Hit) -> list[str]:
        return [text for text, is_match in hit.snippet if is_match]


class DonationProgrammeSerializer(ModelOutput):
    consent = serializers.SerializerMethodField()

    class Meta:
        model = DonationProgramme
        fields = ["consent"]

    def get_consent(self, programme: DonationProgramme) -> str:
        return donating.CONSENT


class ScanQuery(Paged):
    status = serializers.ChoiceField(Status.values)
    batch = Id()
    name = serializers.CharField(max_length=255)


class ReadWith(Input):
    model = Row(
        lambda _: OcrModel.objects.exclude(stage=Stage.RETIRED),
        required=False,
        help_text="The serving model by default.",
    )


class NewScan(ReadWith):
    file = upload()


class Download(Input):
    format = serializers.ChoiceField(list(results.RESULTS), default="pdf")


class DownloadMany(Download):
    scan = ids(Row(Scan.objects.visible_to), required=False, help_text="All of yours by default.")


class Consent(Input):
    consent = serializers.BooleanField(help_text=donating.CONSENT)

    def validate_consent(self, consent: bool) -> bool:
        if not consent:
            raise serializers.ValidationError("A scan is donated only with your consent.")
        return consent


class Search(Paged):
    q = serializers.CharField(max_length=1000)
    limit = serializers.IntegerField(min_value=1, max_value=100, default=20)


class ScanFields(serializers.Serializer):
    template = serializers.CharField(allow_null=True)
    record = serializers.JSONField()
    doubtful = serializers.ListField(child=serializers.CharField())
    values = FoundValue(many=True)


def fields_of(scan: Scan) -> dict[str, Any]:
    return field_tables.summary(scan) | {"values": field_values.values_of(scan)}


class FieldCorrection(Input):
    field = serializers.CharField()
    values = serializers.ListField(child=GivenText(), allow_null=True)


class FindFields(Input):
    template = Row(lambda _: field_values.templates(), allow_null=True)


class DownloadFields(Input):
    format = serializers.ChoiceField(list(field_tables.MEDIA_TYPES), default="csv")
    scan = ids(Row(Scan.objects.visible_to), required=False, help_text="All, if none is given.")


class Scans(Resource):
    """Your own scans. `fields` has the vendor, date, total and number, with box and confidence."""

    roles = [Role.SCAN_USER]
    queryset = Scan.objects.with_donated().select_related("field_template")
    serializer_class = ScanSerializer
    filters = ScanQuery

    @creates(NewScan, ScanSerializer, is_upload=True)
    def create(self, **new: Any) -> Scan:
        """Upload a scan or photo. It is read in the background."""
        return actions.add_scan(self.user, **new)

    @get(FILE, Download)
    def download(self, scan: Scan, **chosen: str) -> FileResponse:
        """The searchable PDF, or its words in another format."""
        return results.download(scan, results.RESULTS[chosen["format"]])

    @get(ZIP, DownloadMany, detail=False)
    def download_many(self, scan: Sequence[Scan] = (), **chosen: str) -> StreamingHttpResponse:
        """A zip of many results. `Not included.txt` in it lists the scans that have none."""
        return bundles.download_many(self.these_or_all(scan), results.RESULTS[chosen["format"]])

    @get(ScanFields)
    def values(self, scan: Scan) -> dict[str, Any]:
        """Its fields: each line of each value, and the record that they make up."""
        return fields_of(scan)

    @post(FieldCorrection, gives=ScanFields)
    def correct_field(self, scan: Scan, field: str, values: Any) -> dict[str, Any]:
        """Set all the values of one field. Null in their place takes the correction back."""
        given = None if values is None else [as_value(each | {"field": field}) for each in values]
        field_values.correct(self.user, scan, {field: given})
        return fields_of(scan)

    @post(FindFields)
    def find_fields(self, scan: Scan, template: Template | None) -> None:
        """Find a template's fields again, with today's model. Null stands for the usual four."""
        if not field_values.find_again(self.user, [scan], template):
            raise Refused("This scan has not been read.")

    @get(FILE, DownloadFields, detail=False)
    def download_fields(self, scan: Sequence[Scan] = (), **chosen: str) -> StreamingHttpResponse:
        """The fields of many scans: CSV with a row for each line item, or JSON."""
        return field_tables.download(self.these_or_all(scan), chosen["format"])

    def these_or_all(self, named: Sequence[Scan]) -> ScanQuerySet:
        scans = Scan.objects.visible_to(self.user)
        return scans.filter(pk__in=[each.pk for each in named]) if named else scans

    @get(HitSerializer, Search, detail=False, many=True)
    def search(self, limit: int, q: str = "", cursor: int | None = None) -> list[search.Hit]:
        """Your pages that hold every word of `q`, newest first."""
        hits = search.search(self.user, q, before=cursor, limit=limit + 1)
        self.cursor.mark(self.request, [hit.page.pk for hit in hits], limit)
        return hits[:limit]

    @post(Consent)
    def donate(self, scan: Scan, consent: bool) -> None:
        """Let people under the NDA label its doubtful words, and models learn from them."""
        donating.donate(self.user, scan)

    @post()
    def withdraw_donation(self, scan: Scan) -> None:
        """Remove every copy that the donation made."""
        retention.withdraw_donation(self.user, scan)

    @Operation()
    def destroy(self, scan: Scan) -> None:
        """Delete it, and withdraw any donation."""
        retention.delete_scan(self.user, scan)


class ScanPageQuery(Paged):
    scan = Id()
    number = Id()


class WordPosition(Input):
    position = serializers.IntegerField()


class Correction(WordPosition):
    text = serializers.CharField(allow_blank=True, help_text="Empty removes the word.")


class ScanPages(Resource):
    """The pages of your scans, with their words in reading order."""

    roles = [Role.SCAN_USER]
    queryset = ScanPage.objects.all()
    serializer_class = ScanPageSerializer
    filters = ScanPageQuery

    def get_queryset(self) -> QuerySet[ScanPage]:
        return ScanPage.objects.filter(scan__in=Scan.objects.visible_to(self.user)).defer("terms")

    @get(IMAGE)
    def image(self, page: ScanPage) -> HttpResponse:
        """The upright pixels that its boxes refer to."""
        with page.image.open("rb") as stored:
            return image_response(stored.read())

    @post(Correction)
    def correct(self, page: ScanPage, position: int, text: str) -> None:
        """Set what a word says. Search sees it at once; poll the scan for the new PDF."""
        actions.correct_word(self.user, page, position, text)

    @post(WordPosition)
    def restore(self, page: ScanPage, position: int) -> None:
        """Take back your correction of a word, or bring back one that was removed."""
        actions.restore_word(self.user, page, position)


class NewProgramme(Input):
    pool = Row(lambda _: Pool.objects.filter(is_outside=False))


class OpenedProgrammeSerializer(ModelOutput):
    class Meta:
        model = DonationProgramme
        fields = ["dataset", "pool"]


class Donations(Routes):
    roles = [Role.MANAGER]

    @Operation(gives=DonationProgrammeSerializer, roles=[Role.MANAGER, Role.SCAN_USER])
    def list(self) -> DonationProgramme:
        """What a donor agrees to. It is 404 until a manager opens donations."""
        if not (programme := donating.open_programme()):
            raise Http404
        return programme

    @creates(NewProgramme, OpenedProgrammeSerializer)
    def create(self, pool: Pool) -> DonationProgramme:
        """Let people donate scans, for this pool to label."""
        return donating.start_programme(self.user, pool)
