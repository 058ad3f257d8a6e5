from django.db import migrations, models

from dropturk.base.encryption import encrypt


def encrypt_keys(apps, schema_editor):
    rows = apps.get_model("predictions", "Endpoint").objects.using(schema_editor.connection.alias)
    for pk, key in list(rows.values_list("pk", "encrypted_key")):
        rows.filter(pk=pk).update(encrypted_key=encrypt(key))


class Migration(migrations.Migration):
    dependencies = [("predictions", "0001_initial")]

    operations = [
        migrations.RenameField("endpoint", "key", "encrypted_key"),
        migrations.AlterField(
            "endpoint", "encrypted_key", models.TextField(blank=True)
        ),
        migrations.RunPython(encrypt_keys),
    ]
