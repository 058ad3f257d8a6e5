"""Which side of the train/test line new data falls on. Decided once, at import."""

from django.db.models import Count, Exists, OuterRef, Q

from dropturk.datasets.models import Crop, Document, Page, Split

TEST_SHARE = 0.2
# With fewer documents than this, whole documents would make the test side too lumpy.
FEW_DOCUMENTS = 10
# Past this many pages, chance alone keeps the share near enough.
STEERED_PAGES = 200


def drawn_split(sha256: str) -> Split:
    """A random draw that the same content always repeats."""
    return Split.TEST if int(sha256[:8], 16) / 16**8 < TEST_SHARE else Split.TRAIN


def split_for_page(document: Document, page_sha256: str) -> str:
    if twin := Page.objects.filter(sha256=page_sha256).first():
        return twin.split
    documents = Document.objects.current().filter(
        dataset=document.dataset_id, kind=Document.Kind.PAGES
    )
    if documents[:FEW_DOCUMENTS].count() < FEW_DOCUMENTS:
        return steered_split(document, page_sha256)
    if sibling := document.pages.first():
        return sibling.split
    return steered_split(document, document.sha256)


def steered_split(document: Document, sha256: str) -> Split:
    """The random draw, unless it would leave a small data set with one side nearly empty."""
    # A blank page fills neither side.
    worded = Exists(Crop.objects.filter(page=OuterRef("pk")))
    pages = Page.objects.filter(worded, document__dataset=document.dataset_id)
    so_far = pages[:STEERED_PAGES].aggregate(
        pages=Count("pk"), test=Count("pk", filter=Q(split=Split.TEST))
    )
    if so_far["pages"] < STEERED_PAGES:
        if so_far["test"] >= 1.5 * TEST_SHARE * so_far["pages"]:
            return Split.TRAIN
        if so_far["test"] < 0.75 * TEST_SHARE * so_far["pages"]:
            return Split.TEST
    return drawn_split(sha256)
