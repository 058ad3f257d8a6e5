from dropturk.datasets.models import Crop, Document
from tests.exports.helpers import labelled_page


def scan(dataset, *labels, name="scan.png", **options):
    page = labelled_page(dataset, *labels, **options)
    Document.objects.filter(pk=page.document_id).update(name=name)
    return page


def ready_cut(dataset, labels, **options):
    page = labelled_page(dataset, *labels.values(), **options)
    Document.objects.filter(pk=page.document_id).update(kind=Document.Kind.CROPS)
    for crop, name in zip(page.crops.order_by("pk"), labels, strict=True):
        Crop.objects.filter(pk=crop.pk).update(page=None, quad=None, name=name)


def current(**where):
    crops = Crop.objects.current().filter(**where).order_by("position", "pk")
    return [text or flag for text, flag in crops.values_list("label__text", "label__flag")]
