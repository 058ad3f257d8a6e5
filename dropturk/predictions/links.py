"""Short-lived links to single crops, since a Label Studio backend fetches its images itself."""

import io
from datetime import timedelta
from functools import cache

from django.core import signing
from PIL import Image, ImageDraw

from dropturk.datasets.models import Crop, Dataset
from dropturk.predictions.models import Endpoint

LIFE = timedelta(minutes=5)
SAMPLE_TEXT = "Total 12.50"


def signer() -> signing.TimestampSigner:
    return signing.TimestampSigner(salt="crop for an endpoint", sep=".")


def link_to(endpoint: Endpoint, crop_id: int | None) -> str:
    token = signer().sign_object([endpoint.pk, crop_id])
    return f"{endpoint.site}/endpoints/images/{token}"


def image_behind(token: str) -> bytes | None:
    """The endpoint's class is asked again, so a link stops when its data may no longer go there."""
    try:
        endpoint_id, crop_id = signer().unsign_object(token, max_age=LIFE)
    except signing.BadSignature:
        return None
    if crop_id is None:
        return sample_image()
    crops = Crop.objects.filter(pk=crop_id, document__is_withdrawn=False)
    crop = crops.exclude(document__dataset__in=Dataset.objects.expired()).first()
    if not crop or Endpoint.objects.get(pk=endpoint_id).barrier(crop.document.dataset.privacy):
        return None
    return bytes(crop.image.data)


@cache
def sample_image() -> bytes:
    image, png = Image.new("RGB", (200, 56), "white"), io.BytesIO()
    ImageDraw.Draw(image).text((16, 10), SAMPLE_TEXT, "black", font_size=32)
    image.save(png, "PNG")
    return png.getvalue()
