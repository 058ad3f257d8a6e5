from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("registry", "0002_predecessors_and_untrusted_models")]
    operations = [migrations.RemoveField("ocrmodel", "replaced")]
