from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('notifications', '0001_initial'),
    ]

    operations = [
        migrations.AlterField(
            model_name='notification',
            name='topic',
            field=models.CharField(choices=[('work', 'Work'), ('question', 'Question'), ('answer', 'Answer'), ('pause', 'Pause'), ('disputes', 'Disputes'), ('budget', 'Budget'), ('job_finished', 'Job Finished'), ('training_finished', 'Training Finished'), ('withdrawn_data', 'Withdrawn Data'), ('pay', 'Pay')], max_length=20),
        ),
    ]
