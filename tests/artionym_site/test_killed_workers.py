"""Workers that die by `kill -9`, in the middle of whatever they were doing."""

import itertools
import os
import pkgutil
import random
import re
import signal
import sys
import threading
from collections import Counter
from functools import partial
from zipfile import ZipFile

from django.core.files import File
from django.db.backends.signals import connection_created

from annotations.accounts.models import Role, User
from annotations.collection.images import is_stored
from annotations.collection.models import Image
from annotations.core.home import prepare_home
from annotations.exchange import importer
from annotations.exchange.imports import confirm_import, start_import
from annotations.jobs import reporting
from annotations.jobs.runner import MAX_ATTEMPTS
from annotations.suggestions import pipeline
from tests.helpers import run_jobs
from tests.linear_engine import EPOCH_NOTE
from tests.small_museum import small_museum
from tests.used_museum import queue_training

PAINTINGS, EPOCHS = 60, 30


def in_small_portions():
    from ml import fitting

    importer.PICTURES_AT_ONCE, pipeline.PICTURES_AT_ONCE = 6, 3
    fitting.CHECKPOINT_SHARE = float("inf")  # one after every epoch
    reporting.REPORT_SECONDS = float("inf")  # or a slow machine would take more steps, and be killed earlier


def die(function, call, steps):
    """So many steps after that call. A step is a job's query, renaming of a file, or request to storage."""
    owner, _dot, name = function.rpartition(".")
    original, calls, taken = pkgutil.resolve_name(function), [], itertools.count(1)
    setattr(pkgutil.resolve_name(owner), name, lambda *args: (calls.append(1), original(*args))[1])

    def step():
        if len(calls) >= call and threading.current_thread() is not threading.main_thread() and next(taken) >= steps:
            os.kill(os.getpid(), signal.SIGKILL)

    def watch(connection, **details):
        connection.execute_wrappers.append(lambda execute, *args: (step(), execute(*args))[1])

    connection_created.connect(watch, weak=False)
    sys.addaudithook(lambda event, args: event in ("os.rename", "http.client.send") and step())


class Workers:
    def __init__(self, home):
        self.home, self.killed, self.log = home, 0, ""

    def kill_one(self, queue, *point):
        assert self._run(queue, partial(die, *point)) == -signal.SIGKILL, (point, self.log[-2000:])
        self.killed += 1
        self.home.query("update jobs_job set heartbeat_at = '2000-01-01 00:00:00'")  # in place of waiting 30 seconds

    def finish(self, queue, status=0):
        assert self._run(queue) == status, self.log[-2000:]

    def _run(self, queue, *meddling):
        after = [in_small_portions, *meddling]
        worker = self.home.fork("worker", "--queue", queue, "--until-idle", after=after, ARTIONYM_LOG_LEVEL="info")
        status = worker.wait()
        self.log += worker.output
        return status


def queue_import(archive):
    prepare_home()
    admin = User.objects.create(username="ada", role=Role.ADMIN)
    with archive.open("rb") as file:
        run = start_import(by=admin, files=[File(file)])
    run_jobs()
    confirm_import(by=admin, import_id=run.pk)


def stored_pictures():
    return sum(map(is_stored, Image.objects.all()))


def test_twenty_kills_leave_each_job_done_once_and_the_model_as_an_unbroken_training_makes_it(home, tmp_path):
    (folder := tmp_path / "in").mkdir()
    small_museum(folder, train=40, test=PAINTINGS - 40)
    with ZipFile(tmp_path / "museum.zip", "w") as archive:
        for path in folder.iterdir():
            archive.write(path, path.name)
    home.call(queue_import, tmp_path / "museum.zip")
    workers, draw = Workers(home), random.Random(0)

    for batch in sorted(draw.sample(range(1, 9), 7)):
        workers.kill_one("long", "annotations.exchange.importer._Import.prepare", batch, draw.randint(1, 45))
        assert (
            home.count("collection_painting") == home.count("collection_revision") == home.count("exchange_importrow")
        )
    workers.finish("long")
    assert home.count("collection_painting") == home.count("collection_paintingtag") == PAINTINGS
    assert home.call(stored_pictures) == home.count("exchange_importrow where outcome = 'added'") == PAINTINGS
    assert home.count("collection_change") == 1

    for _ in range(6):
        workers.kill_one("quick", "annotations.suggestions.pipeline.embed_missing", 2, draw.randint(1, 25))
    workers.finish("quick")
    assert home.count("suggestions_suggestions") == home.count("suggestions_embedding") == PAINTINGS

    home.call(queue_training, epochs=EPOCHS)
    for point in [
        ("annotations.training.trainer.assign_splits", 1, draw.randint(1, 12)),
        *(("annotations.training.trainer._record_loss", draw.randint(3, 5), draw.randint(1, 4)) for _ in range(4)),
        ("annotations.training.trainer.write_model", 1, draw.randint(1, 2)),
        ("annotations.training.trainer.evaluate", 1, draw.randint(1, 25)),
    ]:
        workers.kill_one("long", *point)
        assert home.count("suggestions_modelversion where number > 0 and finished_at is not null") == 0
        assert home.count("training_evaluation") == home.count("suggestions_promotion") == 0
    workers.finish("long")
    assert EPOCHS <= workers.log.count(EPOCH_NOTE) <= EPOCHS + 4  # each of those kills may cost the epoch under way

    assert workers.killed == 20
    assert home.count("jobs_job where status = 'failed'") == 0
    home.succeeds("retrain", "tags", "--engine", "linear", "--set", f"epochs={EPOCHS}")
    broken, unbroken = home.query("select file_sha256, curves from suggestions_modelversion where number > 0")
    assert broken == unbroken
    assert home.query("select count(*), count(distinct score) from training_evaluation") == [(2, 1)]
    workers.finish("quick")
    assert home.count("jobs_job where status != 'done'") == 0
    assert set(Counter(re.findall(r"Job (\d+) .* finished", workers.log)).values()) == {1}


def test_a_job_that_always_kills_its_worker_stops_with_that_reason(museum):
    museum.call(queue_training, epochs=1)
    workers = Workers(museum)
    for _ in range(MAX_ATTEMPTS):
        workers.kill_one("long", "annotations.training.trainer._record_loss", 1, 1)

    assert "has died" in museum.succeeds("worker", "--queue", "long", "--until-idle")
    ((reason,),) = museum.query("select error from jobs_job where status = 'failed'")
    assert reason == "The worker died during this job. It may have run out of memory."
