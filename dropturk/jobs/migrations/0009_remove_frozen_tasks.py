from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("jobs", "0008_pay_of_each_answer")]

    operations = [
        migrations.RemoveField("task", "is_final"),
        migrations.RemoveField("task", "turns"),
    ]
