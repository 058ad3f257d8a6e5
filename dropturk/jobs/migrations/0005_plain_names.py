from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("jobs", "0004_lighter_tasks_and_blind_totals")]

    operations = [
        migrations.RemoveIndex("place", "wanted_places"),
        migrations.RemoveIndex("place", "held_places"),
        migrations.RemoveIndex("shift", "shifts_of_a_worker"),
        migrations.RemoveConstraint("answer", "one_counted_answer_a_person"),
        migrations.RemoveConstraint("standing", "one_standing"),
        migrations.RemoveConstraint("shift", "one_shift"),
        migrations.RenameModel("Place", "AnswerSlot"),
        migrations.RenameModel("Progress", "JobTotals"),
        migrations.RenameModel("Standing", "WorkerRecord"),
        migrations.RenameModel("Shift", "HourlyWork"),
        migrations.RenameField("answer", "place", "slot"),
        migrations.RenameField("lease", "place", "slot"),
        migrations.RenameField("workerrecord", "floors", "queue_starts"),
        migrations.RenameField("workerrecord", "floors_due", "queue_starts_due"),
    ]
