"""Processes that share one home, and act at the same moment."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

import pytest
from django.db import connection

from annotations.accounts.models import User
from annotations.jobs.kinds import Queue
from annotations.jobs.services import ring_doorbell
from annotations.review.queue import next_painting
from annotations.suggestions import pipeline, tasks
from tests.helpers import eventually, picture, sheet
from tests.linear_engine import EPOCH_NOTE
from tests.tiny_encoder import save_tiny_encoder
from tests.used_museum import PAINTINGS, Admin, queue_training


def meet(folder, count=2):
    """Waits until as many processes have come."""
    folder.mkdir(exist_ok=True)
    (folder / str(time.monotonic_ns())).touch()
    eventually(lambda: len(list(folder.iterdir())) >= count)


def in_step(folder):
    """Makes two workers look for unfinished work at once and begin to embed at once, and say what they embed."""
    from ml.encoders import Encoder

    pipeline.PICTURES_AT_ONCE = 4
    embed, queue, live_engines = Encoder.embed_pictures, tasks.queue_suggestions, tasks.live_engines
    meet_once = cache(meet)

    def embed_and_tell(encoder, pictures):
        meet_once(folder / "embedding")
        print("[a picture]" * len(pictures), flush=True)
        return embed(encoder, pictures)

    Encoder.embed_pictures = embed_and_tell
    tasks.live_engines = lambda progress: (live_engines(progress), meet_once(folder / "preparing"))[0]
    tasks.queue_suggestions = lambda **ids: (time.sleep(0.5), queue(**ids))


def pictures_embedded_by_two_workers(home, tmp_path, **variables):
    start = partial(home.fork, "worker", "--until-idle", after=[partial(in_step, tmp_path)], **variables)
    workers = [start()]
    eventually(lambda: (tmp_path / "preparing").exists())
    workers.append(start())
    assert [worker.wait() for worker in workers] == [0, 0], [worker.output for worker in workers]
    assert home.query("select distinct status, attempts from jobs_job") == [("done", 1)]
    return [worker.output.count("[a picture]") for worker in workers]


def test_two_workers_share_one_import_with_no_painting_done_twice(home, tmp_path):
    for number in range(70):
        picture(tmp_path / f"in/{number}.png", (number, 40, 90))
    home.succeeds("import_collection", tmp_path / "in")

    shares = pictures_embedded_by_two_workers(home, tmp_path)

    assert sum(shares) == home.count("suggestions_suggestions") == 70
    assert min(shares) > 0


def test_two_workers_that_start_with_a_new_encoder_embed_each_picture_once(museum, tmp_path):
    other = save_tiny_encoder(tmp_path / "other", seed=1)
    assert sum(pictures_embedded_by_two_workers(museum, tmp_path, ARTIONYM_ENCODER=other)) == PAINTINGS
    queued = "select sum(size) from jobs_job j join jobs_batch b on b.id = j.batch_id where kind = 'suggest'"
    assert museum.query(queued) == [(2 * PAINTINGS,)]  # once for each encoder


def test_two_clicks_on_retrain_make_one_version(museum):
    admins = [Admin(museum.serve()) for _ in range(2)]
    fields = {"engine": "linear", "linear-epochs": 2, "linear-seed": 0}

    with ThreadPoolExecutor(6) as threads:
        answers = list(threads.map(lambda admin: admin.post("/models/tags/retrain/", **fields), admins * 3))
    museum.succeeds("worker", "--queue", "long", "--until-idle")

    assert sorted(answer.status_code for answer in answers) == [200] * 5 + [302]
    assert sum("is training already" in answer.text for answer in answers) == 5
    versions = "select number from suggestions_modelversion where kind = 'tags' and finished_at is not null"
    assert sorted(museum.query(versions)) == [(0,), (1,), (2,)]


def test_machines_that_migrate_and_import_at_once_store_everything_once(home, tmp_path):
    rows = [{"id": n, "title": "Dawn", "artist": f"Painter {n % 50}", "tags": f"t{n % 70}|sea"} for n in range(1000)]
    sheets = [sheet(tmp_path / "up.csv", rows), sheet(tmp_path / "down.csv", rows[::-1])]
    # On a server they share no folder.
    folders = [tmp_path / name if "DATABASE_URL" in home.variables else home.folder for name in "ab"]
    after = [partial(meet, tmp_path / "start")]

    imports = [
        home.fork("import_collection", path, after=after, ARTIONYM_HOME=folder)
        for path, folder in zip(sheets, folders, strict=True)
    ]

    assert [process.wait() for process in imports] == [0, 0], [process.output for process in imports]
    counts = [home.count(f"collection_{table}") for table in ("painting", "artist", "tag", "paintingtag")]
    assert counts == [1000, 50, 71, 2000]


def deal_to_eight_at_once():
    def deal(user):
        try:
            return next_painting(user=user).pk
        finally:
            connection.close()

    users = [User.objects.create(username=f"cataloger{number}") for number in range(8)]
    with ThreadPoolExecutor(len(users)) as threads:
        return list(threads.map(deal, users))


def test_catalogers_who_come_at_once_get_different_paintings(museum):
    assert len(set(museum.call(deal_to_eight_at_once))) == 8


def test_an_upload_gets_its_suggestions_while_a_training_runs(museum, tmp_path):
    museum.call(queue_training, waits_for=str(tmp_path / "never"))
    trainer = museum.fork("worker", "--queue", "long")
    museum.fork("worker", "--queue", "quick")
    eventually(lambda: EPOCH_NOTE in trainer.output)

    Admin(museum.serve()).post("/add/", files={"pictures": ("new.png", picture(tmp_path / "new.png").read_bytes())})

    eventually(lambda: museum.count("suggestions_suggestions") == PAINTINGS + 1)
    assert museum.count("suggestions_modelversion where finished_at is null") == 1


def let_the_visibility_timeout_pass():
    """Kombu's own sweep, which every worker makes now and then. Returns how many rings it delivered again."""
    from celery import current_app

    with current_app.connection_for_read() as broker:
        channel = broker.default_channel
        ring_doorbell(Queue.LONG)
        unacknowledged = eventually(lambda: channel.client.zrange(channel.unacked_index_key, 0, -1))
        channel.client.delete(channel.unacked_mutex_key)
        channel.visibility_timeout = 0
        channel.qos.restore_visible(interval=1)
        assert not any(channel.client.hget(channel.unacked_key, tag) for tag in unacknowledged)
        return channel.queue_declare(Queue.LONG.value).message_count


@pytest.mark.on_servers
def test_redis_delivering_a_message_again_does_not_start_a_training_twice(museum, tmp_path):
    first = museum.fork("worker", "--queue", "long", after=[only_when_rung], ARTIONYM_LOG_LEVEL="info")
    eventually(lambda: museum.count("jobs_worker"))
    museum.call(queue_training, epochs=2, waits_for=str(tmp_path / "go on"))
    eventually(lambda: EPOCH_NOTE in first.output)

    assert museum.call(let_the_visibility_timeout_pass) >= 2  # the ring that began the training, and a new one
    second = museum.fork("worker", "--queue", "long", "--until-idle", ARTIONYM_LOG_LEVEL="info")
    eventually(lambda: museum.redis.client.llen("artionym:long") == 0)
    time.sleep(1)
    (tmp_path / "go on").touch()

    assert second.wait() == 0
    assert len(re.findall(r"\(Retraining\) began", first.output + second.output)) == 1
    assert (first.output + second.output).count(EPOCH_NOTE) == 2


def only_when_rung():
    from annotations.jobs import worker

    worker._look_unasked = lambda trouble: time.sleep(3600)
