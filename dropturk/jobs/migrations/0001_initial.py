import datetime
import django.core.validators
import django.db.models.deletion
import django.utils.timezone
import uuid
from decimal import Decimal
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('accounts', '0001_initial'),
        ('datasets', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Allowance',
            fields=[
                ('worker', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to=settings.AUTH_USER_MODEL)),
                ('full_at', models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name='Hold',
            fields=[
                ('crop', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='hold', serialize=False, to='datasets.crop')),
                ('looks_like', models.CharField(choices=[('card', 'Card number'), ('account', 'Bank account'), ('national_id', 'National id'), ('email', 'E-mail address'), ('phone', 'Phone number'), ('number', 'Long number'), ('unread', 'Not read by the model')], max_length=12)),
                ('is_released', models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name='Job',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100)),
                ('overlap', models.PositiveSmallIntegerField(blank=True, null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(9)])),
                ('target', models.FloatField(default=0.99, validators=[django.core.validators.MinValueValidator(0.8), django.core.validators.MaxValueValidator(0.9999)])),
                ('lets_model_pass', models.BooleanField(default=False)),
                ('qualification', models.PositiveSmallIntegerField(default=0, validators=[django.core.validators.MaxValueValidator(100)])),
                ('pauses_workers', models.BooleanField(default=True)),
                ('doubtful_first', models.BooleanField(default=False)),
                ('budget', models.DecimalField(blank=True, decimal_places=2, max_digits=12, null=True, validators=[django.core.validators.MinValueValidator(0)])),
                ('priority', models.SmallIntegerField(default=0)),
                ('is_paused', models.BooleanField(default=False)),
                ('pause_reason', models.TextField(blank=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('dataset', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='jobs', to='datasets.dataset')),
                ('owner', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('pool', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='jobs', to='accounts.pool')),
            ],
        ),
        migrations.CreateModel(
            name='Progress',
            fields=[
                ('job', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='progress', serialize=False, to='jobs.job')),
                ('tasks', models.IntegerField(default=0)),
                ('done', models.IntegerField(default=0)),
                ('in_review', models.IntegerField(default=0)),
                ('held', models.IntegerField(default=0)),
                ('model_labelled', models.IntegerField(default=0)),
                ('flags', models.JSONField(default=dict)),
                ('confidence', models.FloatField(default=0)),
                ('audits', models.IntegerField(default=0)),
                ('audits_failed', models.IntegerField(default=0)),
                ('answers', models.IntegerField(default=0)),
                ('right', models.FloatField(default=0)),
                ('judged', models.IntegerField(default=0)),
                ('spent', models.DecimalField(decimal_places=6, default=Decimal('0'), max_digits=16)),
                ('bands', models.JSONField(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name='Task',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('state', models.CharField(choices=[('open', 'Open'), ('held', 'Held'), ('review', 'Review'), ('done', 'Done'), ('gold', 'Gold')], default='open', max_length=10)),
                ('closed_at', models.DateTimeField(null=True)),
                ('closed_by', models.CharField(blank=True, choices=[('people', 'People'), ('model', 'Model'), ('reviewer', 'Reviewer')], max_length=8)),
                ('flag', models.CharField(blank=True, choices=[('misoriented', 'Misoriented'), ('non_english', 'Non-English'), ('unreadable', 'Unreadable'), ('blank', 'Blank'), ('bad_crop', 'Bad crop')], max_length=12)),
                ('confidence', models.FloatField(default=0)),
                ('is_final', models.BooleanField(default=False)),
                ('model_credit', models.FloatField(null=True)),
                ('model_band', models.CharField(blank=True, max_length=24)),
                ('is_audit', models.BooleanField(default=False)),
                ('turns', models.PositiveSmallIntegerField(default=0)),
                ('crop', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='tasks', to='datasets.crop')),
                ('job', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='tasks', to='jobs.job')),
                ('page', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='tasks', to='datasets.page')),
            ],
        ),
        migrations.CreateModel(
            name='Place',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('lane', models.PositiveSmallIntegerField(choices=[(0, 'First'), (1, 'Again'), (2, 'Gold')], default=0)),
                ('is_wanted', models.BooleanField(default=True)),
                ('holder', models.UUIDField(null=True)),
                ('free_at', models.DateTimeField(default=datetime.datetime(2000, 1, 1, 0, 0, tzinfo=datetime.timezone.utc))),
                ('job', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='places', to='jobs.job')),
                ('task', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='places', to='jobs.task')),
            ],
        ),
        migrations.CreateModel(
            name='Lease',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ('suggestion', models.TextField(blank=True)),
                ('is_planted', models.BooleanField(default=False)),
                ('is_practice', models.BooleanField(default=False)),
                ('is_skipped', models.BooleanField(default=False)),
                ('leased_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('worker', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='leases', to=settings.AUTH_USER_MODEL)),
                ('place', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='leases', to='jobs.place')),
                ('task', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='leases', to='jobs.task')),
            ],
        ),
        migrations.CreateModel(
            name='Gold',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('asked', models.PositiveIntegerField(default=0)),
                ('failed', models.PositiveIntegerField(default=0)),
                ('is_suspect', models.BooleanField(default=False)),
                ('job', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='gold', to='jobs.job')),
                ('task', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='gold', to='jobs.task')),
            ],
        ),
        migrations.CreateModel(
            name='Answer',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('revision', models.PositiveSmallIntegerField(default=0)),
                ('text', models.TextField(blank=True)),
                ('flag', models.CharField(blank=True, choices=[('misoriented', 'Misoriented'), ('non_english', 'Non-English'), ('unreadable', 'Unreadable'), ('blank', 'Blank'), ('bad_crop', 'Bad crop')], max_length=12)),
                ('detail', models.JSONField(null=True)),
                ('milliseconds', models.PositiveIntegerField(default=0)),
                ('answered_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('credit', models.FloatField(null=True)),
                ('worker', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='answers', to=settings.AUTH_USER_MODEL)),
                ('job', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='answers', to='jobs.job')),
                ('lease', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='answers', to='jobs.lease')),
                ('place', models.OneToOneField(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='answer', to='jobs.place')),
                ('task', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='answers', to='jobs.task')),
            ],
        ),
        migrations.CreateModel(
            name='Alert',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('junk', 'Mostly wrong answers'), ('flagging', 'Flagging everything'), ('rubber_stamping', 'Accepting wrong suggestions'), ('speed', 'Impossible speed'), ('qualification', 'Failed the qualification'), ('by_hand', 'Paused by a manager'), ('suspect_gold', 'Suspect gold'), ('budget', 'Budget reached'), ('audit', 'The model failed its audit')], max_length=16)),
                ('message', models.TextField()),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('closed_at', models.DateTimeField(null=True)),
                ('worker', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='alerts', to=settings.AUTH_USER_MODEL)),
                ('job', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='alerts', to='jobs.job')),
                ('task', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='alerts', to='jobs.task')),
            ],
        ),
        migrations.CreateModel(
            name='Template',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100)),
                ('version', models.PositiveIntegerField(default=1)),
                ('kind', models.CharField(default='transcribe', max_length=20)),
                ('instructions', models.TextField(blank=True)),
                ('flags', models.JSONField(blank=True, default=list)),
                ('allowed_characters', models.CharField(blank=True, max_length=500)),
                ('pattern', models.CharField(blank=True, max_length=200)),
                ('shows_suggestion', models.BooleanField(default=False)),
                ('shows_context', models.BooleanField(default=False)),
                ('is_archived', models.BooleanField(default=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('name', 'version'), name='one_template_of_a_version')],
            },
        ),
        migrations.AddField(
            model_name='job',
            name='template',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='jobs', to='jobs.template'),
        ),
        migrations.CreateModel(
            name='Example',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('image', models.BinaryField()),
                ('caption', models.CharField(blank=True, max_length=200)),
                ('template', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='examples', to='jobs.template')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.CreateModel(
            name='Shift',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('answers', models.IntegerField(default=0)),
                ('milliseconds', models.BigIntegerField(default=0)),
                ('pay', models.DecimalField(decimal_places=6, default=Decimal('0'), max_digits=16)),
                ('flags', models.JSONField(default=dict)),
                ('closed', models.IntegerField(default=0)),
                ('right', models.FloatField(default=0)),
                ('judged', models.IntegerField(default=0)),
                ('gold_right', models.IntegerField(default=0)),
                ('gold_asked', models.IntegerField(default=0)),
                ('planted_caught', models.IntegerField(default=0)),
                ('planted', models.IntegerField(default=0)),
                ('hour', models.DateTimeField()),
                ('job', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='shifts', to='jobs.job')),
                ('worker', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='shifts', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'indexes': [models.Index(fields=['worker', 'hour'], name='shifts_of_a_worker')],
                'constraints': [models.UniqueConstraint(fields=('job', 'hour', 'worker'), name='one_shift')],
            },
        ),
        migrations.CreateModel(
            name='Standing',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('answers', models.IntegerField(default=0)),
                ('milliseconds', models.BigIntegerField(default=0)),
                ('pay', models.DecimalField(decimal_places=6, default=Decimal('0'), max_digits=16)),
                ('flags', models.JSONField(default=dict)),
                ('closed', models.IntegerField(default=0)),
                ('right', models.FloatField(default=0)),
                ('judged', models.IntegerField(default=0)),
                ('gold_right', models.IntegerField(default=0)),
                ('gold_asked', models.IntegerField(default=0)),
                ('planted_caught', models.IntegerField(default=0)),
                ('planted', models.IntegerField(default=0)),
                ('is_qualified', models.BooleanField(default=True)),
                ('recent_accuracy', models.FloatField(null=True)),
                ('shown_accuracy', models.FloatField(null=True)),
                ('failed_lately', models.PositiveSmallIntegerField(default=0)),
                ('paused_at', models.DateTimeField(null=True)),
                ('pause_reason', models.CharField(blank=True, choices=[('junk', 'Mostly wrong answers'), ('flagging', 'Flagging everything'), ('rubber_stamping', 'Accepting wrong suggestions'), ('speed', 'Impossible speed'), ('qualification', 'Failed the qualification'), ('by_hand', 'Paused by a manager'), ('suspect_gold', 'Suspect gold'), ('budget', 'Budget reached'), ('audit', 'The model failed its audit')], max_length=16)),
                ('excused_to', models.BigIntegerField(default=0)),
                ('reweigh_below', models.BigIntegerField(null=True)),
                ('floors', models.JSONField(default=dict)),
                ('floors_due', models.IntegerField(default=0)),
                ('job', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='standings', to='jobs.job')),
                ('worker', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='standings', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'indexes': [models.Index(condition=models.Q(('reweigh_below__isnull', False)), fields=['job'], name='to_reweigh')],
                'constraints': [models.UniqueConstraint(fields=('job', 'worker'), name='one_standing')],
            },
        ),
        migrations.AddIndex(
            model_name='task',
            index=models.Index(fields=['job', 'state', 'id'], name='tasks_by_state'),
        ),
        migrations.AddConstraint(
            model_name='task',
            constraint=models.CheckConstraint(condition=models.Q(('crop__isnull', True), ('page__isnull', True), _connector='XOR'), name='task_is_crop_or_page'),
        ),
        migrations.AddIndex(
            model_name='place',
            index=models.Index(condition=models.Q(('is_wanted', True)), fields=['job', 'lane', 'id'], name='wanted_places'),
        ),
        migrations.AddIndex(
            model_name='place',
            index=models.Index(condition=models.Q(('holder__isnull', False), ('is_wanted', True)), fields=['job', 'free_at'], name='held_places'),
        ),
        migrations.AddIndex(
            model_name='lease',
            index=models.Index(fields=['task', 'worker'], name='leases_of_a_task'),
        ),
        migrations.AddIndex(
            model_name='answer',
            index=models.Index(fields=['task', 'worker'], name='answers_to_a_task'),
        ),
        migrations.AddIndex(
            model_name='answer',
            index=models.Index(fields=['worker', 'job', 'id'], name='answers_of_a_worker'),
        ),
        migrations.AddIndex(
            model_name='answer',
            index=models.Index(condition=models.Q(('credit__lt', 0.1)), fields=['worker', 'id'], name='mistakes'),
        ),
        migrations.AddConstraint(
            model_name='answer',
            constraint=models.UniqueConstraint(fields=('lease', 'revision'), name='an_answer_is_stored_once'),
        ),
        migrations.AddConstraint(
            model_name='answer',
            constraint=models.UniqueConstraint(condition=models.Q(('place__isnull', False)), fields=('task', 'worker'), name='one_counted_answer_a_person'),
        ),
        migrations.AddIndex(
            model_name='alert',
            index=models.Index(condition=models.Q(('closed_at', None)), fields=['job'], name='open_alerts'),
        ),
    ]
