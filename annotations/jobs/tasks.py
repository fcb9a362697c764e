from typing import Any

from celery import shared_task

from annotations.jobs.runner import Runner
from annotations.jobs.services import DOORBELL

runner = Runner()


@shared_task(name=DOORBELL, bind=True)
def answer_doorbell(task: Any) -> None:
    # This one look at the table answers every ring so far, and the SQLite broker never deletes them itself.
    task.app.control.purge()
    runner.run_due_jobs()
