import django.db.models.deletion
import django.utils.timezone
import dropturk.marketplaces.models
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('accounts', '0001_initial'),
        ('jobs', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Crowd',
            fields=[
                ('service', models.CharField(max_length=12, primary_key=True, serialize=False)),
                ('pool', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, related_name='crowd', to='accounts.pool')),
            ],
        ),
        migrations.CreateModel(
            name='Campaign',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('status', models.CharField(choices=[('waiting', 'Waiting'), ('running', 'Running'), ('done', 'Done'), ('failed', 'Failed'), ('cancelled', 'Cancelled')], default='waiting', max_length=10)),
                ('message', models.TextField(blank=True)),
                ('attempts', models.PositiveSmallIntegerField(default=0)),
                ('claim', models.UUIDField(null=True)),
                ('due_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now, null=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('finished_at', models.DateTimeField(blank=True, null=True)),
                ('site', models.CharField(max_length=200)),
                ('key', models.UUIDField(default=uuid.uuid4, unique=True)),
                ('title', models.CharField(max_length=128)),
                ('description', models.TextField(max_length=2000)),
                ('size', models.PositiveSmallIntegerField()),
                ('minutes', models.PositiveSmallIntegerField()),
                ('reward', models.DecimalField(decimal_places=2, max_digits=8)),
                ('cost', models.DecimalField(decimal_places=4, max_digits=12)),
                ('starts_an_hour', models.PositiveIntegerField(default=120)),
                ('code', models.CharField(default=dropturk.marketplaces.models.new_code, max_length=10)),
                ('soft_block', models.CharField(blank=True, max_length=64)),
                ('stopped_at', models.DateTimeField(blank=True, null=True)),
                ('is_settled', models.BooleanField(default=False)),
                ('job', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='campaigns', to='jobs.job')),
                ('crowd', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='marketplaces.crowd')),
            ],
        ),
        migrations.CreateModel(
            name='Posting',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('token', models.UUIDField(default=uuid.uuid4)),
                ('remote_id', models.CharField(blank=True, max_length=64)),
                ('places', models.PositiveIntegerField(default=1)),
                ('is_closed', models.BooleanField(default=False)),
                ('posted_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('campaign', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='postings', to='marketplaces.campaign')),
            ],
        ),
        migrations.CreateModel(
            name='Visit',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('reference', models.CharField(db_index=True, max_length=64)),
                ('status', models.CharField(choices=[('working', 'Working'), ('abandoned', 'Abandoned'), ('submitted', 'Submitted'), ('approved', 'Approved'), ('rejected', 'Rejected')], default='working', max_length=10)),
                ('decision', models.CharField(blank=True, choices=[('working', 'Working'), ('abandoned', 'Abandoned'), ('submitted', 'Submitted'), ('approved', 'Approved'), ('rejected', 'Rejected')], max_length=10)),
                ('reason', models.TextField(blank=True)),
                ('shown', models.PositiveIntegerField(default=0)),
                ('skipped', models.PositiveIntegerField(default=0)),
                ('answers', models.PositiveIntegerField(default=0)),
                ('is_complete', models.BooleanField(default=False)),
                ('started_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('finished_at', models.DateTimeField(null=True)),
                ('campaign', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='visits', to='marketplaces.campaign')),
                ('worker', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='visits', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.AddConstraint(
            model_name='campaign',
            constraint=models.UniqueConstraint(condition=models.Q(('stopped_at', None)), fields=('job',), name='one_live_campaign'),
        ),
        migrations.AddConstraint(
            model_name='visit',
            constraint=models.UniqueConstraint(fields=('campaign', 'reference', 'worker'), name='one_visit_of_a_reference'),
        ),
    ]
