import json
import zipfile

from dropturk.datasets.models import Flag, Label, Origin
from dropturk.exports import actions
from tests.factories import make_page


def labelled_page(dataset, *labels, complete=False, origin=Origin.BLIND, sure=1, **options):
    """Each label is a text, a `Flag`, or None for a word that has no label."""
    page = make_page(dataset, ["word"] * len(labels), **options)
    page.is_complete = complete
    page.save()
    Label.objects.bulk_create(
        Label(
            crop=crop,
            origin=origin,
            confidence=sure,
            **{"flag" if isinstance(label, Flag) else "text": label},
        )
        for crop, label in zip(page.crops.order_by("pk"), labels, strict=True)
        if label
    )
    return page


def opened(export):
    return zipfile.ZipFile(export.file.path)


def exported_records(actor, dataset, **filters):
    export = actions.freeze(actor, [dataset], "jsonl", actions.Filters(**filters))
    return [json.loads(line) for line in opened(export).open("labels.jsonl")]
