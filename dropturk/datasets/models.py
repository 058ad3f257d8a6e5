import unicodedata
from collections.abc import Collection

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from dropturk.accounts.models import Role, User
from dropturk.accounts.privacy import Privacy, cleared_classes
from dropturk.base.files import generated_name
from dropturk.base.work import Work
from dropturk.registry.models import OcrModel
from ocr_bridge.page import Box, box_of

BROWSING_ROLES = (Role.MANAGER, Role.ENGINEER)


def tidy_name(typed: str) -> str:
    return unicodedata.normalize("NFC", " ".join(typed.split()))


class DatasetQuerySet(models.QuerySet["Dataset"]):
    def visible_to(self, user: User) -> "DatasetQuerySet":
        """Those whose name and counts this person may see. Their contents are asked apart."""
        return self.all() if user.has_role(Role.ADMIN) else self.given_to(user)

    def named(self, typed: str) -> "Dataset | None":
        """Whatever the case. Compared here, since SQLite folds only ASCII."""
        wanted = tidy_name(typed).casefold()
        return next((each for each in self if each.name.casefold() == wanted), None)

    def expired(self) -> "DatasetQuerySet":
        return self.filter(expires_at__lte=timezone.now())

    def given_to(self, user: User) -> "DatasetQuerySet":
        """Those this person works on."""
        if user.is_operator:
            return self.all()
        return self.filter(staff=user) if user.has_role(*BROWSING_ROLES) else self.none()

    def readable_by(self, user: User) -> "DatasetQuerySet":
        """Those in which this person may see every document."""
        return self.given_to(user).filter(privacy__in=cleared_classes(user))

    def partly_hidden_from(self, user: User) -> "DatasetQuerySet":
        """Private ones that hold a document which this person may not see."""
        others = Document.objects.current().filter(dataset=OuterRef("pk"))
        others = others.exclude(pk__in=Document.objects.own_uploads(user))
        private = self.exclude(privacy=Privacy.PUBLIC)
        return private.exclude(pk__in=Dataset.objects.readable_by(user)).filter(Exists(others))


class Unit(models.TextChoices):
    WORDS = "words"
    LINES = "lines"


class Dataset(models.Model):
    name = models.CharField(max_length=100, unique=True)
    privacy = models.CharField(max_length=12, choices=Privacy, default=Privacy.CONFIDENTIAL)
    # What its pages are cut into, and what its ready-cut images hold.
    unit = models.CharField(max_length=5, choices=Unit, default=Unit.WORDS)
    # The managers and engineers it is given to.
    staff = models.ManyToManyField(User, related_name="datasets", blank=True)
    # Reads its documents in place of the live model.
    model = models.ForeignKey(OcrModel, models.SET_NULL, null=True, blank=True, related_name="+")
    expires_at = models.DateTimeField(null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    objects = DatasetQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    @property
    def noun(self) -> str:
        """What one of its crops is called: "word" or "line"."""
        return self.unit.removesuffix("s")

    @property
    def has_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()


class DocumentQuerySet(models.QuerySet["Document"]):
    def current(self) -> "DocumentQuerySet":
        return self.filter(is_withdrawn=False)

    def brought_by(self, uploads: Collection[int]) -> "DocumentQuerySet":
        """These uploads and the files in their zips, even those that had come before."""
        again = Repeat.objects.filter(upload__in=uploads, crops=0).values("original")
        return self.filter(Q(pk__in=uploads) | Q(archive__in=uploads) | Q(pk__in=again))

    def own_uploads(self, user: User) -> "DocumentQuerySet":
        """Those this person may see without an NDA, because they uploaded them.

        That ends when they leave the data set's staff and, for a confidential one, when an admin
        revokes their NDA.
        """
        is_staff = Q(dataset__staff=user, uploader__in=User.objects.with_role(*BROWSING_ROLES))
        is_revoked = Q(uploader__is_barred_from_nda=True, dataset__privacy=Privacy.CONFIDENTIAL)
        return self.filter(is_staff, ~is_revoked, uploader=user)

    def visible_to(self, user: User) -> "DocumentQuerySet":
        """Those whose name, pixels and text this person may browse."""
        theirs = Q(pk__in=Document.objects.own_uploads(user))
        theirs |= Q(dataset__in=Dataset.objects.readable_by(user))
        # Erasing an expired data set takes time, and needs a running server.
        return self.current().filter(theirs).exclude(dataset__in=Dataset.objects.expired())


class Document(Work):
    """One uploaded file. Its work is to be cut into pages and crops."""

    class Kind(models.TextChoices):
        PAGES = "pages"
        # A zip, which becomes a document for each file in it.
        ARCHIVE = "archive"
        # A zip of ready-cut word or line images, which become crops with no page.
        CROPS = "crops"
        # The same, with a folder for each writer or source, which a split keeps together.
        GROUPED_CROPS = "grouped"

    READY_CUT = (Kind.CROPS, Kind.GROUPED_CROPS)

    task_name = "dropturk.datasets.tasks.cut_document"

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="documents")
    uploader = models.ForeignKey(User, models.PROTECT, related_name="+")
    name = models.CharField(max_length=255)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.PAGES)
    file = models.FileField(upload_to=generated_name, blank=True)
    sha256 = models.CharField(max_length=64)
    page_count = models.PositiveIntegerField(default=0)
    # The zip that it was unpacked from.
    archive = models.ForeignKey("self", models.PROTECT, null=True, related_name="members")
    # It is hidden from everyone, and its rows are being erased a few at a time.
    is_withdrawn = models.BooleanField(default=False)
    # When one of its words last lost its label. A new label has its own time, but a lost one
    # leaves no row behind for a donor's scan to notice.
    label_lost_at = models.DateTimeField(null=True)

    objects = DocumentQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["dataset"], condition=Q(is_withdrawn=True), name="being_erased")
        ]
        constraints = [
            models.UniqueConstraint(fields=["dataset", "sha256"], name="one_copy_of_a_file")
        ]

    def __str__(self) -> str:
        return self.name


class DocumentSummary(models.Model):
    """What a document's current crops and their labels come to. See `summaries`."""

    document = models.OneToOneField(Document, models.CASCADE, primary_key=True, related_name="+")
    # Set while the row is still empty: it names the worker that is to fill it in.
    claim = models.UUIDField(null=True)
    words = models.PositiveIntegerField(default=0)
    lines = models.PositiveIntegerField(default=0)
    labelled = models.PositiveIntegerField(default=0)
    # The texts and names of its labelled crops, each once and with its case folded.
    texts = models.TextField(blank=True)
    # The flags that its labels have, and "gold" if any label is gold, with spaces between them.
    marks = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Summary of document {self.pk}"


class Repeat(models.Model):
    """An upload brought files or crops that an earlier document holds, so they were not added."""

    upload = models.ForeignKey(Document, models.CASCADE, related_name="repeats", db_index=False)
    original = models.ForeignKey(Document, models.CASCADE, related_name="repeated_in")
    # How many of the original's ready-cut crops came again. With 0, the whole file did.
    crops = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["upload", "original"], name="one_repeat")]

    def __str__(self) -> str:
        return f"Document {self.original_id} again in {self.upload_id}"


class Split(models.TextChoices):
    TRAIN = "train"
    TEST = "test"


class Page(models.Model):
    """The one upright image that the viewer, the cropper and exports share."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="pages")
    number = models.PositiveIntegerField()
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    rotation = models.PositiveSmallIntegerField(default=0)
    image = models.FileField(upload_to=generated_name)
    sha256 = models.CharField(max_length=64, db_index=True)
    split = models.CharField(max_length=5, choices=Split)
    # A person or an imported file vouches that every word on the page has a box.
    is_complete = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["document", "number"], name="one_page_of_a_number")
        ]

    def __str__(self) -> str:
        return f"Page {self.number} of document {self.document_id}"


class PageLayout(models.Model):
    """The regions and lines that a PAGE or ALTO file gave a page, in its upright pixels."""

    page = models.OneToOneField(Page, models.CASCADE, primary_key=True, related_name="layout")
    # A list of `ocr_bridge.formats.regions.Region`, without their text.
    regions = models.JSONField()

    def __str__(self) -> str:
        return f"Layout of page {self.pk}"


def is_test_sample(path: str = "") -> Q:
    """Matches the crops that models are scored on. `path` leads to the crop, as in "crop__"."""
    return Q(**{f"{path}split": Split.TEST, f"{path}is_spare": False})


class CropQuerySet(models.QuerySet["Crop"]):
    def current(self) -> "CropQuerySet":
        return self.filter(is_retired=False)

    def visible_to(self, user: User) -> "CropQuerySet":
        return self.filter(document__in=Document.objects.visible_to(user))

    def test_samples(self) -> "CropQuerySet":
        return self.filter(is_test_sample())

    def not_blind(self) -> "CropQuerySet":
        """Those that a model may vote on. `Crop.is_blind` asks the same of one loaded crop."""
        return self.filter(~is_test_sample(), is_drift_sample=False)


class Crop(models.Model):
    """One word or line, with the model's reading of it."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="crops")
    # A crop that came ready-cut has a name of its own, and no page or corners.
    page = models.ForeignKey(Page, models.CASCADE, null=True, related_name="crops")
    name = models.CharField(max_length=255, blank=True)
    quad = models.JSONField(null=True)
    position = models.PositiveIntegerField(default=0)
    line = models.PositiveIntegerField(default=0)
    is_line = models.BooleanField(default=False)
    split = models.CharField(max_length=5, choices=Split)
    # On the test side, but not needed as a test sample. A model may vote on its label, so no model
    # is scored on it. Like the rest of that side, it is never trained on.
    is_spare = models.BooleanField(default=False)
    reading = models.TextField(blank=True)
    confidence = models.FloatField(default=0)
    read_by = models.ForeignKey(
        OcrModel, models.PROTECT, null=True, related_name="+", db_index=False
    )
    # An ISO 15924 code, where a model or a person has named the script.
    script = models.CharField(max_length=4, blank=True)
    # A person named the script, so it does not follow the model's reading.
    is_script_named = models.BooleanField(default=False)
    # How far people have had it rotated since it was cut, in degrees clockwise.
    rotation = models.PositiveSmallIntegerField(default=0)
    # Drawn at random from production scans, to measure the model that read it.
    is_drift_sample = models.BooleanField(default=False)
    # Its box was deleted or redrawn. The row stays, because answers are never erased.
    is_retired = models.BooleanField(default=False)

    objects = CropQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["name"], condition=Q(quad__isnull=True), name="ready_cut_by_name"),
            models.Index(fields=["id"], condition=Q(is_drift_sample=True), name="drift_samples"),
        ]

    def __str__(self) -> str:
        return f"Crop {self.pk}"

    @property
    def box(self) -> Box | None:
        return box_of(self.quad) if self.quad else None

    @property
    def is_blind(self) -> bool:
        """A test or drift sample gets no suggestion, no model vote and no automatic acceptance."""
        return (self.split == Split.TEST and not self.is_spare) or self.is_drift_sample

    @property
    def may_be_suggested(self) -> bool:
        """Spare words get no suggestion either, since exports put them in their test split."""
        return self.split == Split.TRAIN and not self.is_drift_sample


class CropImage(models.Model):
    """A crop's pixels: a row, not a file, and apart from `Crop` so that scans of it stay small."""

    crop = models.OneToOneField(Crop, models.CASCADE, primary_key=True, related_name="image")
    data = models.BinaryField()

    def __str__(self) -> str:
        return f"Image of crop {self.pk}"


class Ink(models.Model):
    """The pen strokes that a ready-cut crop, or else a page, was drawn from."""

    crop = models.OneToOneField(Crop, models.CASCADE, null=True, related_name="ink")
    page = models.OneToOneField(Page, models.CASCADE, null=True, related_name="ink")
    inkml = models.BinaryField()

    def __str__(self) -> str:
        return f"Ink {self.pk}"


class Flag(models.TextChoices):
    MISORIENTED = "misoriented"
    NON_ENGLISH = "non_english", "Non-English"
    UNREADABLE = "unreadable"
    BLANK = "blank"
    BAD_CROP = "bad_crop", "Bad crop"


class Origin(models.TextChoices):
    BLIND = "blind", "Typed blind"
    SUGGESTED = "suggested", "Typed over a suggestion"
    REVIEWED = "reviewed", "Reviewed"
    IMPORTED = "imported", "Imported"
    MODEL = "model", "Model-labelled"


class LabelQuerySet(models.QuerySet["Label"]):
    def visible_to(self, user: User) -> "LabelQuerySet":
        return self.filter(
            crop__document__in=Document.objects.visible_to(user), crop__is_retired=False
        )


class Label(models.Model):
    """What a crop is agreed to say: a text, or a flag that explains why there is none."""

    crop = models.OneToOneField(Crop, models.CASCADE, primary_key=True, related_name="label")
    text = models.TextField(blank=True)
    flag = models.CharField(max_length=12, choices=Flag, blank=True)
    origin = models.CharField(max_length=10, choices=Origin)
    confidence = models.FloatField(default=1)
    # Sure enough to test workers with.
    is_gold = models.BooleanField(default=False)
    labelled_at = models.DateTimeField(default=timezone.now, db_index=True)

    objects = LabelQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["crop"], condition=Q(is_gold=True), name="gold_labels")]
        constraints = [
            models.CheckConstraint(condition=Q(text="") ^ Q(flag=""), name="label_is_text_or_flag")
        ]

    def __str__(self) -> str:
        return f"Label of crop {self.pk}"
