"""Each gives a clear message, loses no decision or rating, and is over when its cause is gone."""

import fcntl
import gc
import shutil
from contextlib import contextmanager

import httpx
import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from annotations.exchange.backup.files import stored_names
from annotations.jobs import runner
from tests.helpers import eventually, picture
from tests.linear_engine import EPOCH_NOTE
from tests.processes import SmallDisk
from tests.servers import PostgreSQL, free_port
from tests.used_museum import PAINTINGS, Admin, new_rater, queue_training


class People:
    """An admin and a rater at work, who count what the site has told them that it stored."""

    def __init__(self, home, **variables):
        self._home, self._before = home, self._stored(home)
        self.site = home.serve(**variables)
        self.admin, self._rater = Admin(self.site), new_rater(home, self.site)
        self._decisions = self._ratings = 0

    def work(self):
        """Returns the answers that were no."""
        decision, rating = self.admin.decide(), self._rater.answer(self._ratings, score=4)
        self._decisions += decision.status_code == 302
        self._ratings += rating.status_code == 200
        return [answer for answer in (decision, rating) if answer.is_error]

    def upload(self, colour="navy"):
        path = picture(self._home.folder.parent / f"{colour}.png", colour)
        return self.admin.post("/add/", files={"pictures": (path.name, path.read_bytes())})

    def health(self):
        return self.admin.client.get("/health/").json()

    def lost_nothing(self):
        assert min(self._decisions, self._ratings) > 0
        return self._stored(self._home) == (self._before[0] + self._decisions, self._before[1] + self._ratings)

    @staticmethod
    def _stored(home):
        return home.count("collection_change where action = 'review'"), home.count("studies_rating")


def impatiently():
    runner.POSTPONEMENT /= 60


def suggestions_come(home, uploads):
    return eventually(lambda: home.count("suggestions_suggestions") == PAINTINGS + uploads)


def swap_content(path, new):
    """Between two of SQLite's transactions. A worker would take an empty file for a new database, and fill it."""
    with path.open("r+b") as file:
        fcntl.lockf(file, fcntl.LOCK_EX)
        old = file.read()
        file.seek(0)
        file.write(new)
        file.truncate()
    return old


@contextmanager
def broker_down(home):
    if "BROKER_URL" in home.variables:
        home.redis.stop()
        yield
        home.redis.start()
    else:  # it is a file, with no process to stop
        content = swap_content(path := home.folder / "broker.sqlite3", b"not a database" * 1000)
        yield
        swap_content(path, content)


def test_a_broker_restart(museum):
    people, worker = People(museum), museum.fork("worker")
    eventually(lambda: people.health()["status"] == "ok" and not museum.count("jobs_job where status != 'done'"))

    with broker_down(museum):
        assert people.upload("navy").status_code == 200  # while it is still down, so without waiting for it
        assert not people.work()
        assert "The broker cannot be reached. Nothing is lost" in people.admin.reads("/jobs/")
        assert "The broker cannot be reached" in people.site.log.read_text()
        assert people.health()["status"] == "degraded"
        assert suggestions_come(museum, uploads=1)

    assert people.health()["status"] == "ok"
    complaints = people.site.log.read_text()
    people.upload("teal")
    assert suggestions_come(museum, uploads=2)
    if "BROKER_URL" in museum.variables:
        assert eventually(lambda: any(client["cmd"] == "brpop" for client in museum.redis.client.client_list()))
    assert people.site.log.read_text() == complaints
    assert worker.poll() is None
    assert people.lost_nothing()


def test_asking_after_the_broker_holds_up_no_upload(museum):
    """With the garbage collector off, which would close now and then what a check has left open."""
    people = People(museum, after=[gc.disable])
    for _ in range(40):
        assert people.health()["broker"] == "ok"
    assert people.upload().status_code == 200
    assert "The broker cannot be reached" not in people.site.log.read_text()


@pytest.fixture
def museum_with_a_folder(home, original):
    """On a server too, so that its pictures and models lie on the disk that fills."""
    home.variables.pop("ARTIONYM_STORAGE", None)
    home.succeeds("restore", original.archive)
    return home


def test_a_full_disk(museum_with_a_folder, tmp_path):
    home, is_on_sqlite = museum_with_a_folder, "DATABASE_URL" not in museum_with_a_folder.variables
    with SmallDisk(home) as disk:
        people = People(home)
        home.call(queue_training, epochs=3, waits_for=str(tmp_path / "full"))
        worker = home.fork("worker", after=[impatiently])
        eventually(lambda: EPOCH_NOTE in worker.output)
        assert not people.work()

        disk.fill()
        (tmp_path / "full").touch()

        refusals = [people.upload()]
        if is_on_sqlite:
            eventually(lambda: len(people.work()) == 2)  # its log may have had some room left
        refusals += people.work()
        assert len(refusals) == (3 if is_on_sqlite else 1)
        assert all(answer.status_code == 503 and "The disk is full." in answer.text for answer in refusals)
        assert "The disk is full." in people.admin.reads("/jobs/")
        assert "Red Poppies" in people.admin.reads("/paintings/")
        assert "Red Poppies" in people.admin.reads("/paintings/1/similar/")
        assert "/add/: The disk is full." in people.site.log.read_text()
        assert people.health()["disk"] == "The disk is full."
        assert "The disk is full." in home.fails("import_collection", tmp_path / "navy.png")
        assert "The disk is full." in home.fails("backup", home.folder / "backup.zip")
        eventually(lambda: "(Retraining) has to wait: The disk is full." in worker.output)

        disk.make_room()

        assert not people.work()
        assert people.upload().status_code == 200
        eventually(lambda: "Nothing is waiting" in people.admin.reads("/jobs/"))
        assert worker.poll() is None
    assert people.lost_nothing()
    assert home.count("suggestions_suggestions") == PAINTINGS + 1
    assert home.count("suggestions_promotion") == 2
    assert not list(home.folder.rglob("*.partial"))


def test_a_command_that_finds_the_disk_full_already(museum_with_a_folder, tmp_path):
    with SmallDisk(museum_with_a_folder) as disk:
        disk.fill()
        assert "The disk is full." in museum_with_a_folder.fails("import_collection", picture(tmp_path / "a.png"))


def flip_a_bit_of_the_model():
    (name,) = (name for name in stored_names("models/") if name.endswith(".safetensors"))
    with default_storage.open(name) as file:
        content = bytearray(file.read())
    content[-1] ^= 1
    default_storage.save(name, ContentFile(content))


def test_a_damaged_model_file(museum, tmp_path):
    museum.call(flip_a_bit_of_the_model)
    people, worker = People(museum), museum.fork("worker", after=[impatiently])
    message = "of tags-1 is missing or damaged. Put it back, or make another version live."

    people.upload()

    eventually(lambda: message in people.admin.reads("/jobs/"))
    assert message in museum.fails("suggest", tmp_path / "navy.png")
    assert not people.work()
    assert museum.count("suggestions_suggestions") == PAINTINGS

    museum.call(flip_a_bit_of_the_model)

    assert suggestions_come(museum, uploads=1)
    assert worker.poll() is None
    assert people.lost_nothing()


def test_a_missing_model_with_no_network(museum, tiny_encoder, tmp_path):
    hub = {"ARTIONYM_ENCODER": "example/tiny", "HF_HOME": tmp_path / "hub", "HF_HUB_CACHE": tmp_path / "hub"}
    hub["HF_ENDPOINT"] = f"http://127.0.0.1:{free_port()}"  # where nothing answers
    people = People(museum, **hub)
    museum.variables |= hub
    worker = museum.spawn("worker", log=tmp_path / "worker.log")  # no fork, as the hub's client has read its settings
    message = "The model example/tiny is not on this machine and could not be downloaded."

    eventually(lambda: message in people.admin.reads("/jobs/"))
    result = museum.run("suggest", picture(tmp_path / "a.png"))
    assert (result.returncode, message in result.stderr, "Traceback" in result.stderr) == (1, True, False)
    assert not people.work()

    shutil.copytree(tiny_encoder, (cached := tmp_path / "hub/models--example--tiny") / "snapshots" / ("0" * 40))
    (cached / "refs").mkdir()
    (cached / "refs/main").write_text("0" * 40)

    def embedded_a_minute_later():  # each time, since a try that was under way has yet to postpone its job
        museum.query("update jobs_job set not_before = '2000-01-01 00:00:00'")
        return museum.count("suggestions_embedding where encoder = 'example/tiny'")

    eventually(lambda: embedded_a_minute_later() == PAINTINGS)
    assert worker.poll() is None
    assert people.lost_nothing()


@pytest.mark.on_servers
def test_a_database_restart(home, original, tmp_path):
    with PostgreSQL() as server, home:
        home.variables["DATABASE_URL"] = server.new_database()
        home.succeeds("restore", original.archive)
        home.call(queue_training, waits_for=str(tmp_path / "down"))
        people, worker = People(home), home.fork("worker", after=[impatiently])
        eventually(lambda: EPOCH_NOTE in worker.output)
        assert not people.work()

        server.stop()
        (tmp_path / "down").touch()

        refusals = people.work()
        assert [answer.status_code for answer in refusals] == [503, 503]
        assert "The database cannot be reached." in refusals[0].text
        assert httpx.get(f"{people.site.url}/health", trust_env=False).status_code == 503
        said = home.fails("backup", tmp_path / "backup.zip")
        assert "The database cannot be reached." in said
        assert server.password not in said
        eventually(lambda: "(Retraining) has to wait: The database cannot be reached." in worker.output)

        server.start()

        assert not people.work()
        eventually(lambda: home.count("suggestions_promotion") == 2)
        assert people.lost_nothing()


@pytest.mark.on_servers
def test_a_bucket_out_of_reach(museum, tmp_path):
    museum.succeeds("import_collection", picture(tmp_path / "a.png"))
    cut_off = {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{free_port()}", "AWS_MAX_ATTEMPTS": 1}
    people, message = People(museum, **cut_off), "The storage for pictures and models cannot be used."

    assert message in people.upload().text
    assert people.health()["storage"] == message
    assert message in museum.fails("worker", "--until-idle", **cut_off)
    assert message in museum.fails("backup", tmp_path / "backup.zip", **cut_off)
    assert not (tmp_path / "backup.zip").exists()
    assert not people.work()

    museum.succeeds("worker", "--until-idle")
    assert suggestions_come(museum, uploads=1)
    assert people.lost_nothing()
