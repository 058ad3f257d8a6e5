import msgspec

from dropturk.scans.models import Scan, ScanPage
from dropturk.scans.search import index_terms
from ocr_bridge.page import Word, quad_of


def add_page(owner, text):
    words = [Word(word, quad_of(0, 0, 1, 1)) for word in text.split()]
    return ScanPage.objects.create(
        scan=Scan.objects.create(owner=owner, name="scan"),
        number=1,
        width=1,
        height=1,
        words=msgspec.to_builtins(words),
        terms=index_terms(owner.pk, words),
    )
