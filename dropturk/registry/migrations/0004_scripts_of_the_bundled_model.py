from django.db import migrations


def add_cyrillic_and_greek(apps, schema_editor):
    bundled = apps.get_model("registry", "OcrModel").objects.filter(name="Bundled")
    bundled.update(scripts=["Cyrl", "Grek", "Latn"])


class Migration(migrations.Migration):
    dependencies = [("registry", "0003_remove_replaced")]

    operations = [migrations.RunPython(add_cyrillic_and_greek, migrations.RunPython.noop)]
