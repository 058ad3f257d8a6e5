from django.db import migrations, models

from dropturk.base.encryption import encrypt
from dropturk.webhooks.models import new_encrypted_secret


def encrypt_secrets(apps, schema_editor):
    rows = apps.get_model("webhooks", "Webhook").objects.using(schema_editor.connection.alias)
    for pk, secret in list(rows.values_list("pk", "encrypted_secret")):
        rows.filter(pk=pk).update(encrypted_secret=encrypt(secret))


class Migration(migrations.Migration):
    dependencies = [("webhooks", "0001_initial")]

    operations = [
        migrations.RenameField("webhook", "secret", "encrypted_secret"),
        migrations.AlterField(
            "webhook", "encrypted_secret", models.TextField(default=new_encrypted_secret)
        ),
        migrations.RunPython(encrypt_secrets),
    ]
