import django.db.models.deletion
import django.utils.timezone
import dropturk.base.files
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='OcrModel',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100, unique=True)),
                ('engine', models.CharField(default='native', max_length=20)),
                ('archive', models.FileField(blank=True, upload_to=dropturk.base.files.generated_name)),
                ('sha256', models.CharField(blank=True, max_length=64)),
                ('privacy', models.CharField(choices=[('public', 'Public'), ('internal', 'Internal'), ('confidential', 'Confidential')], default='confidential', max_length=12)),
                ('has_withdrawn_data', models.BooleanField(default=False)),
                ('scripts', models.JSONField(blank=True, default=list)),
                ('stage', models.CharField(choices=[('candidate', 'Candidate'), ('shadow', 'Shadow'), ('canary', 'Canary'), ('live', 'Live'), ('retired', 'Retired')], default='candidate', max_length=10)),
                ('staged_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('percent', models.PositiveSmallIntegerField(default=0)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('maker', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('parent', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='registry.ocrmodel')),
                ('replaced', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='registry.ocrmodel')),
            ],
        ),
        migrations.CreateModel(
            name='ShadowTally',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('day', models.DateField()),
                ('pages', models.PositiveIntegerField(default=0)),
                ('words', models.PositiveBigIntegerField(default=0)),
                ('differing', models.PositiveBigIntegerField(default=0)),
                ('model', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='shadow_tallies', to='registry.ocrmodel')),
            ],
        ),
        migrations.AddConstraint(
            model_name='ocrmodel',
            constraint=models.UniqueConstraint(condition=models.Q(('stage__in', ('shadow', 'canary', 'live'))), fields=('stage',), name='one_model_a_serving_stage'),
        ),
        migrations.AddConstraint(
            model_name='shadowtally',
            constraint=models.UniqueConstraint(fields=('model', 'day'), name='one_tally_a_day'),
        ),
    ]
