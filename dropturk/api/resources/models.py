from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse
from rest_framework import serializers

from dropturk.accounts.models import Role
from dropturk.accounts.privacy import Privacy
from dropturk.api.fields import Input, Row, upload
from dropturk.api.output import ModelOutput
from dropturk.api.paging import Paged
from dropturk.api.resource import ZIP, Resource, creates, get, post
from dropturk.registry import folders
from dropturk.registry.models import OcrModel, ShadowTally, Stage
from dropturk.registry.serving import live_model
from dropturk.training import drift, provenance, rollout
from dropturk.training.gate import Check
from ocr_bridge.engines import ENGINES


class ModelSerializer(ModelOutput):
    class Meta:
        model = OcrModel
        fields = [
            "id",
            "name",
            "engine",
            "parent",
            "maker",
            "privacy",
            "has_withdrawn_data",
            "scripts",
            "sha256",
            "stage",
            "staged_at",
            "percent",
            "created_at",
        ]


class CheckSerializer(serializers.Serializer):
    name = serializers.CharField()
    passed = serializers.BooleanField()
    message = serializers.CharField()


class ShadowTallySerializer(ModelOutput):
    class Meta:
        model = ShadowTally
        fields = ["day", "pages", "words", "differing", "disagreement"]


class ProductionDaySerializer(serializers.Serializer):
    day = serializers.DateField()
    model = serializers.CharField()
    right = serializers.IntegerField(source="tally.right")
    judged = serializers.IntegerField(source="tally.judged")


def any_model(**options: Any) -> Row:
    return Row(lambda _: OcrModel.objects.all(), **options)


class DriftSerializer(serializers.Serializer):
    recent = serializers.FloatField()
    earlier = serializers.FloatField()


class Production(serializers.Serializer):
    days = ProductionDaySerializer(many=True)
    alert = DriftSerializer(allow_null=True)


class ModelQuery(Paged):
    stage = serializers.ChoiceField(Stage.values)
    name = serializers.CharField(max_length=100)


class NewModel(Input):
    name = serializers.CharField(max_length=100)
    file = upload()
    privacy = serializers.ChoiceField(Privacy.values, default=Privacy.CONFIDENTIAL.value)


class Engine(Input):
    engine = serializers.ChoiceField(list(ENGINES))


class Overrule(Input):
    override = serializers.BooleanField(default=False, help_text="Pass a closed gate. Audited.")


class Promotion(Overrule):
    stage = serializers.ChoiceField(Stage.values)
    percent = serializers.IntegerField(required=False, help_text="Of the scans, for a canary.")


class Models(Resource):
    """Everything that can read, and its stage."""

    roles = [Role.ENGINEER]
    queryset = OcrModel.objects.all()
    serializer_class = ModelSerializer
    filters = ModelQuery

    def get_queryset(self) -> QuerySet[OcrModel]:
        live_model()  # The bundled model gets its row when it is first asked for.
        return OcrModel.objects.all()

    @creates(NewModel, ModelSerializer, is_upload=True)
    def create(self, **new: Any) -> OcrModel:
        """Upload a model folder as a zip. It keeps any stricter class that it had."""
        return folders.upload_model(self.user, **new)

    @post(Engine, detail=False, gives=ModelSerializer, status=201)
    def add_engine(self, engine: str) -> OcrModel:
        """Register another installed engine, to compare it or to serve with it."""
        return folders.add_engine(self.user, engine)

    @get(ZIP)
    def download(self, model: OcrModel) -> FileResponse:
        """Its folder, if its privacy class lets you have it."""
        content = provenance.download_model(self.user, model)
        name = f"model-{model.pk}-{model.privacy}.zip"
        return FileResponse(content, as_attachment=True, filename=name)

    @get(CheckSerializer, many=True)
    def objections(self, model: OcrModel) -> list[Check]:
        """What the gate holds against it. With none, it may serve."""
        return [] if model == live_model() else rollout.objections(model)

    @post(Promotion)
    def promote(self, model: OcrModel, **promotion: Any) -> None:
        """Move it to a stage. Canary and live are behind the gate."""
        rollout.promote(self.user, model, **promotion)

    @post(Overrule)
    def roll_back(self, model: OcrModel, override: bool) -> None:
        """Take it out of service. If it was live, the one that it replaced is live again."""
        rollout.roll_back(self.user, model, override=override)

    @get(ShadowTallySerializer, many=True)
    def shadow(self, model: OcrModel) -> QuerySet[ShadowTally]:
        """For each day in shadow, how much it differed from the model that served."""
        return model.shadow_tallies.order_by("day")

    @get(Production, detail=False)
    def production(self) -> dict[str, Any]:
        """Accuracy on random donated words, and an alert if it has fallen."""
        history = drift.days()
        return {"days": history, "alert": drift.alert(history)}
