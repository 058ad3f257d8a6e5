from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('datasets', '0005_lines_layouts_ink_and_repeats'),
    ]

    operations = [
        migrations.AddField(
            model_name='crop',
            name='is_spare',
            field=models.BooleanField(default=False),
        ),
    ]
