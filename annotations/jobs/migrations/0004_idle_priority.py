from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("jobs", "0003_tries_and_queues")]

    operations = [
        migrations.AlterField(
            model_name="job",
            name="priority",
            field=models.PositiveSmallIntegerField(
                choices=[(0, "Urgent"), (1, "Normal"), (2, "Soon"), (3, "Bulk"), (4, "Idle")]
            ),
        ),
        migrations.RunSQL("UPDATE jobs_job SET priority = 3 WHERE priority = 2"),  # which meant bulk
    ]
