from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from dropturk.accounts.privacy import Privacy
from dropturk.base.errors import Refused
from dropturk.base.files import generated_name


class Stage(models.TextChoices):
    CANDIDATE = "candidate"
    # Reads scans unseen, beside the model whose result people get.
    SHADOW = "shadow"
    # Reads a fixed share of the scans.
    CANARY = "canary"
    LIVE = "live"
    RETIRED = "retired"


SERVING = (Stage.SHADOW, Stage.CANARY, Stage.LIVE)


class OutsideEngine(models.TextChoices):
    """Models that do not run here. They read single words, and never a page."""

    OPENAI = "openai", "OpenAI-compatible endpoint"
    LABEL_STUDIO = "label_studio", "Label Studio backend"
    IMPORTED = "imported", "Imported predictions"


ENGINE_NAMES = {
    "native": "DropTurk",
    "tesseract": "Tesseract",
    "ppocr": "PP-OCR",
    **{engine.value: str(engine.label) for engine in OutsideEngine},
}


def engine_name(code: str) -> str:
    return ENGINE_NAMES.get(code, code)


class OcrModelQuerySet(models.QuerySet["OcrModel"]):
    def outside(self) -> "OcrModelQuerySet":
        return self.filter(engine__in=OutsideEngine.values)

    def own(self) -> "OcrModelQuerySet":
        """Those that run here."""
        return self.exclude(engine__in=OutsideEngine.values)


class OcrModel(models.Model):
    """Something that reads: an engine with its own weights or a model folder, or an outside one."""

    name = models.CharField(max_length=100, unique=True)
    engine = models.CharField(max_length=20, default="native")
    # The model folder as a zip. Empty means the weights that come with the engine.
    archive = models.FileField(upload_to=generated_name, blank=True)
    # Of its weights, so that a folder which is uploaded again finds the model it came from.
    sha256 = models.CharField(max_length=64, blank=True)
    parent = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+")
    # Who trained or uploaded it.
    maker = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    privacy = models.CharField(max_length=12, choices=Privacy, default=Privacy.CONFIDENTIAL)
    # It, or a model it descends from, learnt from a document that has since been withdrawn.
    has_withdrawn_data = models.BooleanField(default=False)
    # It, or a model it descends from, was uploaded, so its files are parsed only in the sandbox.
    is_untrusted = models.BooleanField(default=False)
    # The scripts it can write, as ISO 15924 codes, where its folder says.
    scripts = models.JSONField(default=list, blank=True)
    stage = models.CharField(max_length=10, choices=Stage, default=Stage.CANDIDATE)
    staged_at = models.DateTimeField(default=timezone.now)
    # The share of scans that it reads as the canary.
    percent = models.PositiveSmallIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    objects = OcrModelQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["stage"], condition=Q(stage__in=SERVING), name="one_model_a_serving_stage"
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def is_trainable(self) -> bool:
        return self.engine == "native" and not self.has_withdrawn_data

    @property
    def is_outside(self) -> bool:
        return self.engine in OutsideEngine.values

    def require_reads_pages(self) -> None:
        if self.is_outside:
            raise Refused(f"{self} reads only single words. It can pre-read, vote and be compared.")

    def lineage(self) -> list["OcrModel"]:
        """This model, its parent, and so on."""
        line = [self]
        while parent := line[-1].parent:
            line.append(parent)
        return line


class Predecessor(models.Model):
    """A model that was live until another took over. Going back takes the newest of these.

    They are rows of their own because one model can have been live several times.
    """

    model = models.ForeignKey(OcrModel, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"Predecessor {self.pk}"


class ShadowTally(models.Model):
    """A day of shadow reading, as counts alone: no text is kept, and nothing names a scan."""

    model = models.ForeignKey(OcrModel, models.CASCADE, related_name="shadow_tallies")
    day = models.DateField()
    pages = models.PositiveIntegerField(default=0)
    # The words of both readings together, and those of them that only one reading has.
    words = models.PositiveBigIntegerField(default=0)
    differing = models.PositiveBigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["model", "day"], name="one_tally_a_day")]

    def __str__(self) -> str:
        return f"Shadow reading of {self.day}"

    @property
    def disagreement(self) -> float:
        return self.differing / self.words if self.words else 0.0
