from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [('exports', '0001_initial')]

    operations = [
        migrations.AlterModelTable('LabelImport', 'label_import_labelimport'),
        migrations.SeparateDatabaseAndState(state_operations=[migrations.DeleteModel('LabelImport')]),
    ]
