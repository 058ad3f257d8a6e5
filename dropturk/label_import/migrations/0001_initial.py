import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import dropturk.base.files


class Migration(migrations.Migration):
    """Takes over the table, with its rows, that the exports app has just renamed."""

    initial = True

    dependencies = [('exports', '0002_hand_over_label_imports')]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.CreateModel(
                    name='LabelImport',
                    fields=[
                        ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                        ('status', models.CharField(choices=[('waiting', 'Waiting'), ('running', 'Running'), ('done', 'Done'), ('failed', 'Failed'), ('cancelled', 'Cancelled')], default='waiting', max_length=10)),
                        ('message', models.TextField(blank=True)),
                        ('attempts', models.PositiveSmallIntegerField(default=0)),
                        ('claim', models.UUIDField(null=True)),
                        ('due_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now, null=True)),
                        ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                        ('finished_at', models.DateTimeField(blank=True, null=True)),
                        ('file', models.FileField(blank=True, upload_to=dropturk.base.files.generated_name)),
                        ('options', models.JSONField(default=dict)),
                        ('is_confirmed', models.BooleanField(default=False)),
                        ('report', models.JSONField(default=dict)),
                        ('dataset', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='datasets.dataset')),
                        ('documents', models.ManyToManyField(related_name='+', to='datasets.document')),
                        ('owner', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                    ],
                    options={
                        'abstract': False,
                    },
                ),
            ],
        ),
    ]
