import msgspec

from dropturk.scans.models import Scan, ScanPage
from dropturk.scans.search import index_terms
from ocr_bridge.page import Word, quad_of


def add_page(owner, text):
    words = [
        Word(word, quad_of(50 * n, 12 * line, 50 * n + 45, 12 * line + 10), line=line)
        for line, on_line in enumerate(text.split("\n"))
        for n, word in enumerate(on_line.split())
    ]
    return ScanPage.objects.create(
        scan=Scan.objects.create(owner=owner, name="scan"),
        number=1,
        width=1,
        height=1,
        words=msgspec.to_builtins(words),
        terms=index_terms(owner.pk, words),
    )
