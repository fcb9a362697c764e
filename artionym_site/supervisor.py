"""Keeps a worker process for each queue running beside the web server."""

import logging
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from annotations.jobs.kinds import Queue

logger = logging.getLogger(__name__)

RESTART_DELAY_SECONDS = 3
STOP_GRACE_SECONDS = 10


@contextmanager
def supervised_worker() -> Iterator[None]:
    stopping = threading.Event()
    supervisors = [threading.Thread(target=_keep_worker_running, args=[queue, stopping]) for queue in Queue]
    for supervisor in supervisors:
        supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        for supervisor in supervisors:
            supervisor.join()


def _keep_worker_running(queue: Queue, stopping: threading.Event) -> None:
    while not stopping.is_set():
        worker = _start_worker(queue)
        while worker.poll() is None and not stopping.wait(0.2):
            pass
        try:
            worker.communicate(timeout=STOP_GRACE_SECONDS)  # closes its input, which tells it to stop
        except subprocess.TimeoutExpired:
            worker.kill()
        if not stopping.wait(RESTART_DELAY_SECONDS):
            logger.warning("The worker ended with status %s. Starting another.", worker.returncode)


def _start_worker(queue: Queue) -> subprocess.Popen[bytes]:
    # Names this copy of the code, which neither the working directory nor PATH need lead to.
    code_root = str(Path(__file__).resolve().parent.parent)
    program = f"import sys; sys.path.insert(0, {code_root!r}); from artionym_site.cli import main; main()"
    command = [sys.executable, "-P", "-c", program, "worker", "--queue", queue, "--until-input-ends"]
    # In its own session, or Ctrl-C would also reach it while it starts up, and print a traceback.
    return subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)
