from contextlib import suppress
from typing import Any

from celery import shared_task
from django.db import Error, connection

from annotations.jobs.runner import Runner
from annotations.jobs.services import DOORBELL

runner = Runner()


@shared_task(name=DOORBELL, bind=True)
def answer_doorbell(task: Any) -> None:
    """A ring names no job. So when Redis delivers one again after its visibility timeout, nothing starts twice."""
    # This one look at the table answers every ring so far, and the SQLite broker never deletes them itself.
    task.app.control.purge()
    with suppress(Error):  # the worker's next look of its own reports it
        connection.close_if_unusable_or_obsolete()
        runner.run_due_jobs()
