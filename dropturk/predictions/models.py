from django.db import models
from django.utils import timezone

from dropturk.accounts.models import User
from dropturk.accounts.privacy import Privacy, strictest
from dropturk.base.encryption import decrypt, encrypt
from dropturk.base.validators import between
from dropturk.base.work import Work
from dropturk.datasets.models import Crop, Dataset
from dropturk.quality.tallies import Tally
from dropturk.registry.models import OcrModel

# The confidence of a reading that comes without one. Jobs measure what it is worth.
UNSTATED_CONFIDENCE = 0.5
LONGEST_KEY = 1000
PROMPT = (
    "Transcribe the text in this image exactly, with its capitals and punctuation. "
    "Do not correct spelling. Reply with that text and nothing else."
)


def default_options() -> dict[str, object]:
    return {"temperature": 0}


class Endpoint(models.Model):
    """Where a model answers over HTTP. The model's `engine` names the protocol."""

    model = models.OneToOneField(OcrModel, models.CASCADE, primary_key=True)
    url = models.CharField(max_length=1000)
    encrypted_key = models.TextField(blank=True)
    # These three are for an OpenAI-compatible endpoint. The options are added to each request.
    served_name = models.CharField(max_length=200, blank=True)
    prompt = models.TextField(max_length=2000, default=PROMPT)
    options = models.JSONField(default=default_options, blank=True)
    # This site's own address, from which a Label Studio backend fetches the images.
    site = models.CharField(max_length=200)
    highest_privacy = models.CharField(max_length=12, choices=Privacy, default=Privacy.PUBLIC)
    # How many requests it may be sent in all, retries included, and how many it has been.
    budget = models.PositiveIntegerField(default=10_000, validators=between(0, 10**9))
    requests = models.PositiveIntegerField(default=0)
    concurrency = models.PositiveSmallIntegerField(default=4, validators=between(1, 32))
    is_on = models.BooleanField(default=True)

    def __str__(self) -> str:
        return str(self.model)

    @property
    def key(self) -> str | None:
        """None if the site's secret key has changed since it was given."""
        return decrypt(self.encrypted_key)

    @key.setter
    def key(self, key: str) -> None:
        self.encrypted_key = encrypt(key)

    def barrier(self, privacy: str) -> str | None:
        """Why it may not be sent data of this class, or None when it may."""
        if not self.is_on:
            return f"An admin has switched {self} off."
        if self.key is None:
            return (
                f"The key of {self} cannot be read, because the site's secret key has changed. "
                "An admin must enter it again."
            )
        if strictest([privacy, self.highest_privacy]) != self.highest_privacy:
            return (
                f"{self} may be sent {self.highest_privacy} data at most, and this is {privacy}. "
                "An admin can raise that."
            )
        return None


class Prediction(models.Model):
    """A model's reading of a crop as it was cut. It is kept, so none is paid for twice."""

    crop = models.ForeignKey(Crop, models.CASCADE, related_name="predictions", db_index=False)
    model = models.ForeignKey(OcrModel, models.CASCADE, related_name="+", db_index=False)
    text = models.TextField(blank=True)
    confidence = models.FloatField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["crop", "model"], name="one_prediction_a_model")
        ]

    def __str__(self) -> str:
        return f"Prediction of model {self.model_id} for crop {self.crop_id}"


class PrereadingQuerySet(models.QuerySet["Prereading"]):
    def visible_to(self, user: User) -> "PrereadingQuerySet":
        return self.filter(dataset__in=Dataset.objects.given_to(user))


class Prereading(Work):
    """The further models that read a data set's words. Its work is to have them do so."""

    task_name = "dropturk.predictions.tasks.preread"

    dataset = models.OneToOneField(Dataset, models.CASCADE, related_name="prereading")
    # Who chose them. Only what this person may see is read.
    owner = models.ForeignKey(User, models.PROTECT, related_name="+")
    # An outside model whose reading is suggested, and votes, in place of our own.
    first = models.ForeignKey(OcrModel, models.PROTECT, null=True, blank=True, related_name="+")
    # Any model, which only votes.
    second = models.ForeignKey(OcrModel, models.PROTECT, null=True, blank=True, related_name="+")
    # How the second has done on held-out labels: {band of confidence: [right, judged]}.
    second_record = models.JSONField(default=dict)
    # Documents that were cut after this time are still to be read.
    read_until = models.DateTimeField(default=timezone.now)

    objects = PrereadingQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Pre-reading of data set {self.dataset_id}"

    @property
    def second_judged(self) -> int:
        return sum(judged for _, judged in self.second_record.values())

    @property
    def second_accuracy(self) -> float | None:
        right = sum(right for right, _ in self.second_record.values())
        return Tally(right, self.second_judged).share
