from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("jobs", "0004_idle_priority")]

    operations = [
        migrations.AlterField(
            model_name="job",
            name="priority",
            field=models.PositiveSmallIntegerField(
                choices=[(0, "Urgent"), (1, "Normal"), (2, "Soon"), (3, "Bulk"), (4, "Idle")]
            ),
        ),
        migrations.RunSQL("UPDATE jobs_job SET priority = priority + 1 WHERE priority >= 2"),
    ]
