from django.db import migrations


def mark_uploaded_models(apps, editor):
    """A folder that no run made was uploaded. Its descendants were made from its files."""
    models = apps.get_model("registry", "OcrModel").objects
    generation = models.filter(run=None).exclude(archive="")
    while ids := list(generation.values_list("pk", flat=True)):
        models.filter(pk__in=ids).update(is_untrusted=True)
        generation = models.filter(parent__in=ids, is_untrusted=False)


def show_specialists_as_candidates(apps, editor):
    """A retired model used to go on reading its data sets. Those that do are not retired."""
    specialists = apps.get_model("datasets", "Dataset").objects.exclude(model=None).values("model")
    models = apps.get_model("registry", "OcrModel").objects
    models.filter(stage="retired", pk__in=specialists).update(stage="candidate")


class Migration(migrations.Migration):
    dependencies = [("training", "0002_bounds_and_case"), ("registry", "0003_remove_replaced")]
    operations = [
        migrations.RunPython(mark_uploaded_models, migrations.RunPython.noop),
        migrations.RunPython(show_specialists_as_candidates, migrations.RunPython.noop),
    ]
