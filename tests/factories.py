"""Rows for tests, made directly so that a test pays only for what it is about."""

import hashlib
import io
from functools import cache
from importlib.resources import files
from itertools import count

from django.core.files.base import ContentFile
from PIL import Image, ImageDraw, ImageFont

from dropturk.accounts.models import Nda, Pool, Role, Signature, User
from dropturk.accounts.privacy import Privacy
from dropturk.base.work import Status
from dropturk.datasets.crops import crops_of, store_crops
from dropturk.datasets.models import Dataset, Document, Origin, Page, Split
from dropturk.jobs.models import Decision
from dropturk.jobs.outcomes import record_decisions
from dropturk.registry.serving import live_model
from ocr_bridge.page import Word, quad_of

FONT = ImageFont.truetype(str(files("ocr_bridge") / "synth/assets/Arimo-Regular.ttf"), 28)
serial = count(1)


@cache
def picture(text, size=(160, 48)):
    """A PNG of black text on white. Newlines make lines."""
    image = Image.new("L", size, 255)
    ImageDraw.Draw(image).text((10, 8), text, font=FONT, fill=0, spacing=24)
    png = io.BytesIO()
    image.save(png, "PNG")
    return png.getvalue()


def make_user(*roles, signed=False, **fields):
    name = f"{roles[0] if roles else 'user'}{next(serial)}"
    fields = {"email": f"{name}@example.com", "name": name} | fields
    user = User.objects.create(roles=[str(role) for role in roles], **fields)
    if signed:
        sign_nda(user)
    return user


def sign_nda(user):
    nda = Nda.objects.order_by("pk").last() or Nda.objects.create(
        text="Keep it to yourself.", published_by=User.objects.operator()
    )
    return Signature.objects.create(user=user, nda=nda, signed_name=str(user))


def make_pool(*members, **fields):
    pool = Pool.objects.create(**{"name": f"Pool {next(serial)}", "mfa": Pool.Mfa.NEVER} | fields)
    pool.members.set(members)
    return pool


def make_dataset(*staff, privacy=Privacy.INTERNAL):
    dataset = Dataset.objects.create(name=f"Data set {next(serial)}", privacy=privacy)
    dataset.staff.set(staff)
    return dataset


def make_page(
    dataset, readings=("Total", "12.50"), *, split=Split.TRAIN, uploader=None, confidence=0.9
):
    """A cut document of one page, with a crop that the model read as each of `readings`."""
    sha256 = hashlib.sha256(str(next(serial)).encode()).hexdigest()
    size = (200, 56 * min(len(readings), 100) + 8)
    image = picture("\n".join(readings[:100]), size)
    document = Document.objects.create(
        dataset=dataset,
        uploader=uploader or dataset.staff.first() or make_user(Role.MANAGER),
        name=f"scan-{sha256[:6]}.png",
        file=ContentFile(image, "scan.png"),
        sha256=sha256,
        page_count=1,
        status=Status.DONE,
        due_at=None,
    )
    page = Page.objects.create(
        document=document,
        number=1,
        width=size[0],
        height=size[1],
        image=ContentFile(image, "page.png"),
        sha256=sha256,
        split=split,
    )
    words = [
        Word(text, quad_of(6, 56 * (n % 100) + 8, 190, 56 * (n % 100) + 44), confidence, line=n)
        for n, text in enumerate(readings)
    ]
    store_crops(crops_of(page, words, live_model()), [picture(text) for text in readings])
    return page


def give_label(crop, text="", *, flag="", origin=Origin.IMPORTED, is_gold=False):
    """Label a crop as an import or a reviewer would, so that its jobs take notice."""
    gold = Decision.Gold.YES if is_gold else Decision.Gold.NO
    decision = Decision(crop=crop, text=text, flag=flag, origin=origin, gold=gold)
    record_decisions(crop.document.dataset_id, [decision])
