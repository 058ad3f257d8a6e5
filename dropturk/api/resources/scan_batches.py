from typing import Any

from django.http import StreamingHttpResponse
from rest_framework import serializers

from dropturk.accounts.models import Role
from dropturk.api.fields import upload
from dropturk.api.output import WORK_FIELDS, ModelOutput
from dropturk.api.resource import ZIP, Operation, Resource, creates, get
from dropturk.api.resources.scans import Download, ReadWith
from dropturk.scans import batches, bundles, results
from dropturk.scans.models import ScanBatch, ScanZip
from dropturk.workflows.scan_batches import delete_batch


class ScanZipSerializer(ModelOutput):
    class Meta:
        model = ScanZip
        fields = [*WORK_FIELDS, "name", "unpacked"]


class ScanBatchSerializer(ModelOutput):
    scans = serializers.IntegerField(source="scan_count", help_text="Grows while zips unpack.")
    done = serializers.IntegerField(source="done_count")
    failed = serializers.IntegerField(source="failed_count")
    is_finished = serializers.BooleanField()
    zips = ScanZipSerializer(many=True)

    class Meta:
        model = ScanBatch
        fields = ["id", "name", "created_at", "scans", "done", "failed", "is_finished", "zips"]


class NewScanBatch(ReadWith):
    files = serializers.ListField(child=upload(), allow_empty=False)


class ScanBatches(Resource):
    """Your uploads of many files. `scans?batch=` lists the scans of one."""

    roles = [Role.SCAN_USER]
    queryset = ScanBatch.objects.with_progress().prefetch_related("zips")
    serializer_class = ScanBatchSerializer

    @creates(NewScanBatch, ScanBatchSerializer, is_upload=True)
    def create(self, **new: Any) -> ScanBatch:
        """Upload scans, photos and zips of them. Poll the batch until `is_finished`."""
        return self.get_queryset().get(pk=batches.add_batch(self.user, **new).pk)

    @get(ZIP, Download)
    def download(self, batch: ScanBatch, **chosen: str) -> StreamingHttpResponse:
        """A zip of its results. `Not included.txt` in it lists what it lacks, and why."""
        return bundles.download_batch(batch, results.RESULTS[chosen["format"]])

    @Operation()
    def destroy(self, batch: ScanBatch) -> None:
        """Delete it with all of its scans, and withdraw their donations."""
        delete_batch(self.user, batch)
