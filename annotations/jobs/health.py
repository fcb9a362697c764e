"""Whether the things that the site and its workers rely on are there."""

import logging
from collections.abc import Callable

import kombu
from celery import current_app
from django.core.files.storage import default_storage
from django.utils.translation import gettext as _

from annotations.core.outages import DATABASE_DOWN, DISK_FULL, STORAGE_DOWN, described, disk_is_full
from annotations.jobs.kinds import Queue
from annotations.jobs.models import Worker

logger = logging.getLogger(__name__)


def database_trouble() -> str:
    return str(DATABASE_DOWN) if _fails(Worker.objects.exists) else ""


def storage_trouble() -> str:
    return str(STORAGE_DOWN) if _fails(lambda: default_storage.listdir("")) else ""


def disk_trouble() -> str:
    return str(DISK_FULL) if disk_is_full() else ""


def broker_trouble() -> str:
    if _fails(_ask_broker):
        return _("The broker cannot be reached. Nothing is lost, but jobs start a few seconds late.")
    return ""


def worker_trouble() -> str:
    """Asks the database."""
    served = Worker.objects.queues_served()
    if Queue.QUICK not in served:
        return _("No worker takes quick jobs, such as suggestions. Start one with “artionym worker”.")
    if Queue.LONG not in served:
        return _("No worker takes long jobs, such as retraining. Start one with “artionym worker --queue long”.")
    return ""


def _ask_broker() -> None:
    # From the pool: the SQLite transport keeps its file open even after a connection is closed.
    with current_app.connection_or_acquire() as broker:
        kombu.Queue(Queue.QUICK.value, channel=broker.default_channel).queue_declare()


def _fails(probe: Callable[[], object]) -> bool:
    try:
        probe()
    except Exception as error:  # each client has errors of its own
        logger.info("A health check failed: %s", described(error))
        return True
    return False
