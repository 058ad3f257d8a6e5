from typing import Any

from django.http import FileResponse
from rest_framework import serializers

from dropturk.accounts.models import Role
from dropturk.api.fields import Day, Id, Input, Number, choices, given_dataset, ids, text
from dropturk.api.output import WORK_FIELDS, ModelOutput
from dropturk.api.paging import Paged
from dropturk.api.resource import ZIP, Operation, Resource, creates, get
from dropturk.base.work import Status
from dropturk.datasets.models import Dataset, Flag, Origin
from dropturk.exports import actions
from dropturk.exports.filters import Filters
from dropturk.exports.models import Export
from ocr_bridge.formats.writers import FORMATS


class ExportSerializer(ModelOutput):
    privacy = serializers.CharField(source="current_privacy")

    class Meta:
        model = Export
        fields = [
            *WORK_FIELDS,
            "name",
            "owner",
            "datasets",
            "format",
            "options",
            "done",
            "total",
            "size",
            "sha256",
            "card",
            "privacy",
        ]


class ExportQuery(Paged):
    dataset = Id(source="datasets")
    format = serializers.ChoiceField(list(FORMATS))
    status = serializers.ChoiceField(Status.values)


class NewExport(Input):
    datasets = ids(given_dataset(), allow_empty=False)
    format = serializers.ChoiceField(list(FORMATS))
    name = text(100)
    min_confidence = Number(required=False)
    origins = choices(Origin.values, required=False)
    flags = choices(Flag.values, required=False, help_text="To keep. By default, only blank.")
    since = Day(required=False)
    until = Day(required=False)
    images = serializers.BooleanField(default=True)
    partial_pages = serializers.BooleanField(default=True)


class Exports(Resource):
    """Snapshots of labels, of which you may see every document."""

    roles = [Role.ENGINEER]
    queryset = Export.objects.prefetch_related("datasets")
    serializer_class = ExportSerializer
    filters = ExportQuery

    @creates(NewExport, ExportSerializer)
    def create(self, datasets: list[Dataset], name: str = "", **filters: Any) -> Export:
        """Build an export in the background."""
        layout = filters.pop("format")
        return actions.start_export(self.user, datasets, layout, Filters(**filters), name)

    @get(ZIP)
    def download(self, export: Export) -> FileResponse:
        """Its zip, whose checksum is `sha256`."""
        name = f"export-{export.pk}-{export.format}.zip"
        return FileResponse(actions.download(self.user, export), as_attachment=True, filename=name)

    @Operation()
    def destroy(self, export: Export) -> None:
        """Delete it."""
        actions.delete_export(self.user, export)
