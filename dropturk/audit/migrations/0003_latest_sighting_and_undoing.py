from django.db import migrations, models

from dropturk.audit import guard


def install_guard(apps, editor):
    guard.install(editor.connection)


def remove_guard(apps, editor):
    guard.remove(editor.connection)


def mark_harmless_events(apps, editor):
    harmless = models.Q(hour__isnull=False) | models.Q(action__in=["signed in", "backed up"])
    apps.get_model("audit", "Event").objects.filter(harmless).update(is_safe_to_undo=True)


class Migration(migrations.Migration):
    dependencies = [("audit", "0002_append_only")]
    operations = [
        migrations.RunPython(remove_guard, install_guard),
        migrations.AddField("event", "last_at", models.DateTimeField(null=True)),
        migrations.AddField("event", "is_safe_to_undo", models.BooleanField(default=False)),
        migrations.RunPython(mark_harmless_events, migrations.RunPython.noop),
        migrations.RunPython(install_guard, remove_guard),
    ]
