import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('datasets', '0006_spare_test_words'),
        ('registry', '0004_scripts_of_the_bundled_model'),
    ]

    operations = [
        migrations.CreateModel(
            name='DocumentSummary',
            fields=[
                ('document', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='datasets.document')),
                ('claim', models.UUIDField(null=True)),
                ('words', models.PositiveIntegerField(default=0)),
                ('lines', models.PositiveIntegerField(default=0)),
                ('labelled', models.PositiveIntegerField(default=0)),
                ('texts', models.TextField(blank=True)),
                ('marks', models.TextField(blank=True)),
            ],
        ),
        migrations.AddIndex(
            model_name='crop',
            index=models.Index(condition=models.Q(('is_drift_sample', True)), fields=['id'], name='drift_samples'),
        ),
    ]
