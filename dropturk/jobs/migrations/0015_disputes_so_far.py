from django.db import migrations

NOTE_THOSE_SO_FAR = """
    INSERT INTO jobs_possibledispute (crop_id, document_id)
    SELECT id, document_id FROM datasets_crop WHERE id IN (
        SELECT crop_id FROM jobs_task WHERE state = 'gold'
        UNION
        SELECT task.crop_id FROM jobs_answer answer
        JOIN jobs_task task ON task.id = answer.task_id
        JOIN datasets_label label ON label.crop_id = task.crop_id
        WHERE answer.slot_id IS NOT NULL AND (answer.text <> label.text OR answer.flag <> label.flag)
    )
"""


class Migration(migrations.Migration):

    dependencies = [
        ('jobs', '0014_possible_disputes'),
    ]

    operations = [
        migrations.RunSQL(NOTE_THOSE_SO_FAR, migrations.RunSQL.noop),
    ]
