from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('field_models', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='fieldmodel',
            name='backed_by_rules',
            field=models.JSONField(default=list),
        ),
    ]
