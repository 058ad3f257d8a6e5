import django.db.models.deletion
from django.db import migrations, models


def keep_predecessors(apps, editor):
    """Follow `replaced` back from the live model. A model that was live twice closes a loop."""
    chain, seen = [], set()
    model = apps.get_model("registry", "OcrModel").objects.filter(stage="live").first()
    while model and model.replaced and model.pk not in seen:
        seen.add(model.pk)
        model = model.replaced
        chain.append(model)
    for model in reversed(chain):
        apps.get_model("registry", "Predecessor").objects.create(model=model)


class Migration(migrations.Migration):
    dependencies = [("registry", "0001_initial")]
    operations = [
        migrations.AddField("ocrmodel", "is_untrusted", models.BooleanField(default=False)),
        migrations.CreateModel(
            name="Predecessor",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("model", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="registry.ocrmodel")),
            ],
        ),
        migrations.RunPython(keep_predecessors, migrations.RunPython.noop),
    ]
