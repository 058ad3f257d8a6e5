import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('datasets', '0007_document_summaries'),
        ('jobs', '0013_shared_mistakes'),
    ]

    operations = [
        migrations.CreateModel(
            name='PossibleDispute',
            fields=[
                ('crop', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='datasets.crop')),
                ('document', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='datasets.document')),
            ],
        ),
    ]
