from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('jobs', '0012_fields'),
    ]

    operations = [
        migrations.AddField(
            model_name='answer',
            name='repeats_model',
            field=models.BooleanField(null=True),
        ),
        migrations.AddField(
            model_name='jobtotals',
            name='dissents',
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name='jobtotals',
            name='dissents_wrong',
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name='jobtotals',
            name='repeats',
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name='jobtotals',
            name='repeats_wrong',
            field=models.IntegerField(default=0),
        ),
    ]
