from django.db import migrations
from django.db.models import Exists, OuterRef


def doubt_typed_pages(apps, schema_editor):
    """The words of a typed page were stored as certain, though nobody had checked them."""
    database = schema_editor.connection.alias
    on_a_page = apps.get_model('jobs', 'Decision').objects.filter(
        crop=OuterRef('crop'), origin=OuterRef('origin'), page_task__isnull=False
    )
    labels = apps.get_model('datasets', 'Label').objects.using(database)
    labels.filter(Exists(on_a_page), confidence=1).update(confidence=0.88)


class Migration(migrations.Migration):

    dependencies = [
        ('jobs', '0015_disputes_so_far'),
    ]

    operations = [
        migrations.RunPython(doubt_typed_pages, migrations.RunPython.noop),
    ]
