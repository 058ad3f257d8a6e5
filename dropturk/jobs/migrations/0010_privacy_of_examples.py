import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

CLASSES = [("public", "Public"), ("internal", "Internal"), ("confidential", "Confidential")]


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0009_remove_frozen_tasks"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]
    operations = [
        # The form had asked for nothing confidential, so existing examples become internal.
        migrations.AddField("example", "privacy", models.CharField(choices=CLASSES, default="internal", max_length=12)),
        migrations.AlterField("example", "privacy", models.CharField(choices=CLASSES, default="confidential", max_length=12)),
        migrations.AddField(
            "example",
            "uploader",
            models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL),
        ),
    ]
