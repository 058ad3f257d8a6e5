from base64 import b64decode
from typing import Any

from django.core.files.base import ContentFile
from django.db.models import Prefetch, QuerySet
from rest_framework import serializers

from dropturk.accounts.models import Role, User
from dropturk.accounts.privacy import Privacy
from dropturk.api.fields import Input, Row, choices, text
from dropturk.api.output import ModelOutput
from dropturk.api.paging import Paged
from dropturk.api.resource import Resource, creates, get, post
from dropturk.datasets.crops import data_url
from dropturk.datasets.models import Dataset, Flag
from dropturk.jobs.actions import templating
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.kinds.palettes import propose_palette
from dropturk.jobs.kinds.stock import stock_template
from dropturk.jobs.models import Example, Template


class ExampleSerializer(ModelOutput):
    image = serializers.SerializerMethodField()

    class Meta:
        model = Example
        fields = ["caption", "privacy", "image"]

    def get_image(self, row: Example) -> str:
        return data_url(row.image)


class TemplateSerializer(ModelOutput):
    examples = ExampleSerializer(many=True, source="visible_examples")

    class Meta:
        model = Template
        fields = [
            "id",
            "name",
            "version",
            "kind",
            "instructions",
            "flags",
            "allowed_characters",
            "pattern",
            "schema",
            "shows_suggestion",
            "shows_context",
            "shows_page",
            "palette",
            "non_english_label",
            "is_archived",
            "created_at",
            "examples",
        ]


class NewExample(Input):
    image = serializers.CharField(help_text="In Base64, or as a data URL.")
    caption = text(templating.MAX_CAPTION)
    privacy = serializers.ChoiceField(Privacy.values, default=Privacy.CONFIDENTIAL.value)

    def validate_image(self, encoded: str) -> ContentFile:
        try:
            return ContentFile(b64decode(encoded.rpartition(",")[2]), "An example")
        except ValueError:
            raise serializers.ValidationError("This is not Base64.") from None


class Design(Input):
    instructions = text(10_000)
    flags = choices(Flag.values, required=False)
    allowed_characters = text(templating.MAX_CHARACTERS)
    pattern = text(200)
    schema = serializers.JSONField(
        required=False,
        allow_null=True,
        help_text='For the kind "fields": {"fields": [{"name", "type", "repeated", "group"}]}.',
    )
    shows_suggestion = serializers.BooleanField(required=False)
    shows_context = serializers.BooleanField(required=False)
    shows_page = serializers.BooleanField(required=False)
    palette = text(200, help_text="Characters that get a key in the workbench.")
    non_english_label = text(60, help_text="What the workbench calls the non-English flag.")
    examples = serializers.ListField(
        child=NewExample(), max_length=templating.MAX_EXAMPLES, required=False
    )


class NewTemplate(Design):
    name = serializers.CharField()
    kind = serializers.ChoiceField(list(KINDS))


class PaletteQuery(Input):
    dataset = Row(Dataset.objects.given_to, required=False, help_text="All yours, unless given.")


class PaletteSerializer(serializers.Serializer):
    palette = serializers.CharField(source="*", allow_blank=True)


class TemplateQuery(Paged):
    name = serializers.CharField(max_length=100, help_text="Lists every version of that template.")
    kind = serializers.ChoiceField(list(KINDS))
    is_archived = serializers.BooleanField()


def design_from(user: User, source: Template, changes: dict[str, Any]) -> dict[str, Any]:
    """Like the form, start from another template's settings."""
    design = {name: getattr(source, name) for name in map(str, Design().fields)} | changes
    if "examples" not in changes:
        return design | {"examples": list(source.examples.all())}
    examples = [
        templating.example_from(user, each["image"], each.get("caption", ""), each["privacy"])
        for each in changes["examples"]
    ]
    return design | {"examples": examples}


class Templates(Resource):
    """Task designs. A saved version never changes, and the list holds the newest of each."""

    roles = [Role.MANAGER]
    queryset = Template.objects.all()
    serializer_class = TemplateSerializer
    filters = TemplateQuery

    def get_queryset(self) -> QuerySet[Template]:
        visible = Prefetch("examples", Example.objects.visible_to(self.user), "visible_examples")
        return Template.objects.prefetch_related(visible)

    def narrow(self, rows: QuerySet, **lookups: Any) -> QuerySet:
        newest = templating.all_templates()
        return (rows if "name" in lookups else rows.filter(pk__in=newest)).filter(**lookups)

    @creates(NewTemplate, TemplateSerializer)
    def create(self, **given: Any) -> Template:
        """Make a template. What you leave out is as in the stock one of its kind."""
        design = design_from(self.user, stock_template(given["kind"]), given)
        return self.get_queryset().get(pk=templating.create_template(self.user, **design).pk)

    @post(Design, gives=TemplateSerializer, status=201)
    def revise(self, template: Template, **changes: Any) -> Template:
        """Save the next version, with these changes. Running jobs keep theirs."""
        design = design_from(self.user, template, changes)
        saved = templating.revise_template(self.user, template, **design)
        return self.get_queryset().get(pk=saved.pk)

    @get(PaletteSerializer, PaletteQuery, detail=False)
    def palette(self, dataset: Dataset | None = None) -> str:
        """Propose a palette: the commonest characters beyond ASCII in a data set."""
        return propose_palette(self.user, dataset)

    @post()
    def archive(self, template: Template) -> None:
        """Stop offering it for new jobs."""
        templating.archive_template(self.user, template)

    @post()
    def restore(self, template: Template) -> None:
        """Offer it again."""
        templating.archive_template(self.user, template, archived=False)
