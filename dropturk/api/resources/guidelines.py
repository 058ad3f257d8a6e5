from django.db.models import QuerySet
from rest_framework import serializers

from dropturk.accounts.models import Role
from dropturk.api.fields import Id, Input
from dropturk.api.output import ModelOutput
from dropturk.api.paging import Paged
from dropturk.api.resource import Operation, Resource, Routes, post
from dropturk.jobs.actions import guidelines
from dropturk.jobs.models import Job, JobExample
from dropturk.jobs.reports.guidelines import Version, versions_of


class GuidelinesVersionSerializer(serializers.Serializer):
    version = serializers.IntegerField(source="revision.version")
    instructions = serializers.CharField(source="revision.instructions", allow_blank=True)
    author = serializers.IntegerField(source="revision.author_id")
    created_at = serializers.DateTimeField(source="revision.created_at")
    answers = serializers.IntegerField(help_text="How many counted answers were given under it.")


class Revision(Input):
    instructions = serializers.CharField(allow_blank=True, help_text="In Markdown.")
    based_on = serializers.IntegerField(
        min_value=1,
        max_value=2**31 - 1,
        required=False,
        help_text="The version you edited. If the text has changed since, nothing is saved.",
    )


class JobGuidelines(Routes):
    """A job's instructions, under the job's id."""

    roles = [Role.MANAGER]
    queryset = Job.objects.all()

    def get_queryset(self) -> QuerySet[Job]:
        return Job.objects.visible_to(self.user)

    @Operation(gives=GuidelinesVersionSerializer, many=True)
    def retrieve(self, job: Job) -> list[Version]:
        """Every version, the current one first."""
        guidelines.require_may_read(self.user, job)
        return versions_of(job)

    @post(Revision, gives=GuidelinesVersionSerializer)
    def revise(self, job: Job, instructions: str, based_on: int | None = None) -> Version:
        """Replace the instructions. Workers are shown what has changed."""
        guidelines.revise_instructions(self.user, job, instructions, based_on)
        return versions_of(job)[0]


class JobExampleSerializer(ModelOutput):
    class Meta:
        model = JobExample
        fields = ["id", "job", "crop", "caption", "version"]


class JobExampleQuery(Paged):
    job = Id()


class JobExamples(Resource):
    """A job's own words that its workers see with the instructions. Questions make them."""

    roles = [Role.MANAGER]
    queryset = JobExample.objects.select_related("crop")
    serializer_class = JobExampleSerializer
    filters = JobExampleQuery
    document_id = "crop.document_id"

    @Operation()
    def destroy(self, example: JobExample) -> None:
        """Stop showing it."""
        guidelines.remove_example(self.user, example)
