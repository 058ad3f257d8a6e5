import django.db.models.deletion
import django.utils.timezone
import dropturk.base.files
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('registry', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Crop',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(blank=True, max_length=255)),
                ('quad', models.JSONField(null=True)),
                ('position', models.PositiveIntegerField(default=0)),
                ('line', models.PositiveIntegerField(default=0)),
                ('split', models.CharField(choices=[('train', 'Train'), ('test', 'Test')], max_length=5)),
                ('reading', models.TextField(blank=True)),
                ('confidence', models.FloatField(default=0)),
                ('script', models.CharField(blank=True, max_length=4)),
                ('is_drift_sample', models.BooleanField(default=False)),
                ('is_retired', models.BooleanField(default=False)),
                ('read_by', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='registry.ocrmodel')),
            ],
        ),
        migrations.CreateModel(
            name='CropImage',
            fields=[
                ('crop', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='image', serialize=False, to='datasets.crop')),
                ('data', models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name='Dataset',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100, unique=True)),
                ('privacy', models.CharField(choices=[('public', 'Public'), ('internal', 'Internal'), ('confidential', 'Confidential')], default='confidential', max_length=12)),
                ('expires_at', models.DateTimeField(blank=True, null=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('model', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='registry.ocrmodel')),
                ('staff', models.ManyToManyField(blank=True, related_name='datasets', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Document',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('status', models.CharField(choices=[('waiting', 'Waiting'), ('running', 'Running'), ('done', 'Done'), ('failed', 'Failed'), ('cancelled', 'Cancelled')], default='waiting', max_length=10)),
                ('message', models.TextField(blank=True)),
                ('attempts', models.PositiveSmallIntegerField(default=0)),
                ('claim', models.UUIDField(null=True)),
                ('due_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now, null=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('finished_at', models.DateTimeField(blank=True, null=True)),
                ('name', models.CharField(max_length=255)),
                ('kind', models.CharField(choices=[('pages', 'Pages'), ('archive', 'Archive'), ('crops', 'Crops'), ('grouped', 'Grouped Crops')], default='pages', max_length=10)),
                ('file', models.FileField(blank=True, upload_to=dropturk.base.files.generated_name)),
                ('sha256', models.CharField(max_length=64)),
                ('page_count', models.PositiveIntegerField(default=0)),
                ('dataset', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='documents', to='datasets.dataset')),
                ('uploader', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.AddField(
            model_name='crop',
            name='document',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='crops', to='datasets.document'),
        ),
        migrations.CreateModel(
            name='Page',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('width', models.PositiveIntegerField()),
                ('height', models.PositiveIntegerField()),
                ('rotation', models.PositiveSmallIntegerField(default=0)),
                ('image', models.FileField(upload_to=dropturk.base.files.generated_name)),
                ('sha256', models.CharField(db_index=True, max_length=64)),
                ('split', models.CharField(choices=[('train', 'Train'), ('test', 'Test')], max_length=5)),
                ('is_complete', models.BooleanField(default=False)),
                ('document', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='pages', to='datasets.document')),
            ],
        ),
        migrations.AddField(
            model_name='crop',
            name='page',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='crops', to='datasets.page'),
        ),
        migrations.CreateModel(
            name='Label',
            fields=[
                ('crop', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='label', serialize=False, to='datasets.crop')),
                ('text', models.TextField(blank=True)),
                ('flag', models.CharField(blank=True, choices=[('misoriented', 'Misoriented'), ('non_english', 'Non-English'), ('unreadable', 'Unreadable'), ('blank', 'Blank'), ('bad_crop', 'Bad crop')], max_length=12)),
                ('origin', models.CharField(choices=[('blind', 'Typed blind'), ('suggested', 'Typed over a suggestion'), ('reviewed', 'Reviewed'), ('imported', 'Imported'), ('model', 'Model-labelled')], max_length=10)),
                ('confidence', models.FloatField(default=1)),
                ('is_gold', models.BooleanField(default=False)),
                ('labelled_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
            options={
                'constraints': [models.CheckConstraint(condition=models.Q(('text', ''), ('flag', ''), _connector='XOR'), name='label_is_text_or_flag')],
            },
        ),
        migrations.AddConstraint(
            model_name='document',
            constraint=models.UniqueConstraint(fields=('dataset', 'sha256'), name='one_copy_of_a_file'),
        ),
        migrations.AddConstraint(
            model_name='page',
            constraint=models.UniqueConstraint(fields=('document', 'number'), name='one_page_of_a_number'),
        ),
    ]
