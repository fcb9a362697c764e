"""`backup` and `restore`. With TEST_ON_SERVERS=1, `museum` is the SQLite `original` restored on PostgreSQL and S3."""

import hashlib
import json
import os
import random
import re
import signal
import stat
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from zipfile import ZipFile

import pytest
from django.apps import apps
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.test import Client

from annotations.accounts.models import User
from annotations.collection.census import census
from annotations.collection.models import Change, Painting
from annotations.collection.search import search
from annotations.core.errors import Refusal
from annotations.core.home import prepare_home
from annotations.exchange.backup import archive, files, restoring, tables
from annotations.exchange.backup.making import make_backup
from annotations.studies.models import Study
from annotations.studies.results.sections import SECTIONS
from ml.progress import no_progress
from tests.helpers import command, import_rows, picture
from tests.used_museum import Admin

LAST_MIGRATIONS_OF_0_2_0 = {
    "accounts": "0001_initial",
    "api": "0001_initial",
    "collection": "0003_tags_apart_in_search",
    "discovery": "0001_initial",
    "exchange": "0002_columns_and_conflicts",
    "jobs": "0004_idle_priority",
    "review": "0002_queue_order",
    "studies": "0001_initial",
    "suggestions": "0002_model_versions_and_hints",
    "training": "0002_count_from_the_last_training",
}


def everything_stored():
    """As the application reads it, with the order of JSON's keys."""
    rows = {
        model._meta.label: sorted(map(repr, model._base_manager.values_list()))
        for model in apps.get_models(include_auto_created=True)
        if model._meta.app_label != "sessions"
    }
    rows["census"] = census()
    return rows | {name: hashlib.sha256(default_storage.open(name).read()).hexdigest() for name in files.stored_names()}


def everything_shown(folder):
    """Exports, history, statistics and the live model's suggestions."""
    shown = {"suggestions": command("suggest", folder / "w1.png", "--json")}
    for form in ("csv", "jsonl"):
        command("export_collection", "--format", form, "--with-suggestions", "--output", folder / f"export.{form}")
        shown[form] = (folder / f"export.{form}").read_text()
    client = Client(headers={"Host": "localhost"})
    client.force_login(User.objects.get(), backend="django.contrib.auth.backends.ModelBackend")
    study = Study.objects.get().get_absolute_url()
    for path in [
        "/history/",
        *(f"/history/{pk}/" for pk in Change.objects.values_list("pk", flat=True)),
        *(f"{study}{page}" for page in (*(f"statistics/{name}/" for name in SECTIONS), "ratings.csv", "raters.csv")),
    ]:
        response = client.get(path)
        assert response.status_code == 200, path
        shown[path] = re.sub(r'value="\w{64}"|(\w+\s\w+, )?\w+\s\w+ ago', "", response.getvalue().decode())
    return shown


def next_change_id():
    return Change.objects.create().pk


def test_a_restored_home_equals_the_original_and_so_does_its_own_backup(original, new_home, tmp_path):
    moved, back = new_home("moved"), new_home("back", on_servers=False)
    stored, shown = original.call(everything_stored), original.call(everything_shown, original.folder.parent)
    assert {"studies.Rating", "suggestions.Decision", "training.Evaluation"} < set(filter(stored.get, stored))

    moved.succeeds("restore", original.archive)
    moved.succeeds("backup", tmp_path / "again.zip")
    back.succeeds("restore", tmp_path / "again.zip")

    for home in (moved, back):
        assert home.call(everything_stored) == stored
    for name, text in moved.call(everything_shown, original.folder.parent).items():
        assert text.splitlines() == shown[name].splitlines(), name
    ((last,),) = original.query("select max(id) from collection_change")
    assert moved.call(next_change_id) == back.call(next_change_id) == last + 2  # a deleted one's is not used again
    for private in (original.archive, back.folder / "secret_key"):
        assert stat.S_IMODE(private.stat().st_mode) == 0o600


def test_people_stay_signed_in_and_a_home_that_was_only_started_counts_as_empty(museum, new_home, tmp_path):
    admin, moved = Admin(museum.serve()), new_home("moved")
    museum.succeeds("backup", tmp_path / "backup.zip")
    moved.serve()
    moved.succeeds("worker", "--until-idle")

    moved.succeeds("restore", tmp_path / "backup.zip")

    admin.client.base_url = moved.serve().url
    assert admin.decide().status_code == 302
    assert moved.count("collection_change where action = 'review'") == 2


def test_a_secret_key_from_the_environment_stays_out_of_the_archive(original, tmp_path):
    original.succeeds("backup", tmp_path / "backup.zip", ARTIONYM_SECRET_KEY="0123456789" * 5)
    assert json.loads(ZipFile(tmp_path / "backup.zip").read(archive.MANIFEST))["secret_key"] is None


def import_between_tables(folder):
    """After each table is saved, another connection adds a painting. It would wait if the backup held a lock."""
    dump, threads, added = tables.dump, ThreadPoolExecutor(1), []

    def dump_then_import(table, file):
        yield from dump(table, file)
        if table._meta.app_label == "collection":
            row = {"id": f"n{len(added)}", "colour": (len(added), 0, 0), "tags": f"tag {len(added)}"}
            added.append(threads.submit(import_rows, folder, row).result(timeout=50))

    tables.dump = dump_then_import


def test_a_backup_holds_one_moment_and_keeps_nobody_waiting(museum, new_home, tmp_path):
    counted = ["collection_painting", "collection_revision", "collection_paintingtag", "collection_image", "jobs_job"]
    before, restored = list(map(museum.count, counted)), new_home("restored")

    said = museum.succeeds("backup", tmp_path / "backup.zip", after=[partial(import_between_tables, tmp_path)])
    restored.succeeds("restore", tmp_path / "backup.zip")

    assert "lost" not in said
    assert museum.count("collection_painting") >= before[0] + 5
    assert list(map(restored.count, counted)) == before


def back_up_the_first_release(path):
    for app in ("sessions", "auth", "axes", "accounts", "jobs", "collection", "suggestions", "review"):
        call_command("migrate", app, *["0001"] * (app not in ("auth", "axes")), verbosity=0)
    applied = connection.cursor().execute("select app, name from django_migrations").fetchall()
    old = tables.tables_after(applied)
    painting = old["collection_painting"].objects.create(museum_id="old", date="1665")
    painting.tag_links.create(tag=old["collection_tag"].objects.create(label="pearl"), origin="import")
    old["collection_searchentry"].objects.create(painting=painting, text=" old | pearl | 1665 |")
    make_backup(path=path)


def found_by(word):
    return [(painting.museum_id, painting.search.tags) for painting in search(Painting.objects.all(), word)]


def test_a_backup_of_an_earlier_release_is_migrated_as_it_is_restored(new_home, tmp_path):
    new_home("old", on_servers=False).call(back_up_the_first_release, tmp_path / "old.zip")
    (home := new_home("new")).succeeds("restore", tmp_path / "old.zip")
    assert home.call(found_by, "pearl") == [("old", " pearl |")]
    assert home.call(census) == (1, 0)
    home.succeeds("migrate", "--check")


@pytest.mark.parametrize(("app", "last"), LAST_MIGRATIONS_OF_0_2_0.items())
def test_a_released_migration_keeps_its_name(app, last):
    """Backups list them, and one that is unknown is taken for a later release's."""
    assert (app, last) in MigrationLoader(None).disk_migrations


def test_a_home_with_data_is_not_overwritten(home, original, tmp_path):
    home.succeeds("import_collection", picture(tmp_path / "a.png"))
    before = home.call(everything_stored)
    assert "This home has data already" in home.fails("restore", original.archive)
    assert home.call(everything_stored) == before


def stop_among_the_records(stop_signal):
    load = tables.load

    def load_then_stop(table, file):
        yield from load(table, file)
        if table._meta.db_table == "collection_painting":
            os.kill(os.getpid(), stop_signal)

    tables.load = load_then_stop


def test_a_restore_that_is_stopped_leaves_an_empty_home_and_can_be_run_again(home, original):
    home.call(prepare_home)
    empty = home.call(everything_stored)

    assert home.fork("restore", original.archive, after=[partial(stop_among_the_records, signal.SIGINT)]).wait() == 130
    assert home.call(everything_stored) == empty
    assert home.fork("restore", original.archive, after=[partial(stop_among_the_records, signal.SIGKILL)]).wait() == -9
    assert empty.items() <= home.call(everything_stored).items()  # files stay, but no record names them

    home.succeeds("restore", original.archive)
    assert home.count("studies_rating") == original.count("studies_rating")


def with_manifest(source, path, **changes):
    with ZipFile(source) as old, ZipFile(path, "w") as new:
        for name in old.namelist():
            content = old.read(name)
            new.writestr(name, json.dumps(json.loads(content) | changes) if name == archive.MANIFEST else content)
    return path


def test_an_archive_that_cannot_be_used_is_refused_before_anything_is_written(db, original, tmp_path):
    content, path = original.archive.read_bytes(), tmp_path / "bad.zip"

    def refusal(bad=None):
        if bad is not None:
            path.write_bytes(bad)
        with pytest.raises(Refusal) as refused:
            restoring.restore_backup(path=path)
        return str(refused.value)

    for length in (100, len(content) // 2, len(content) - 1):
        assert "damaged or cut short" in refusal(content[:length])
    place = content.index(b"IDAT") + 6
    assert "damaged or cut short" in refusal(content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :])
    assert "is not a backup" in refusal(b"")
    assert "is not a backup" in refusal(picture(tmp_path / "a.png").read_bytes())
    for changes in ({"artionym_backup": 2}, {"migrations": [["collection", "9999_later"]]}):
        with_manifest(original.archive, path, **changes)
        assert "A later release" in refusal()
    assert not list(files.stored_names())


def test_a_changed_bit_in_the_list_of_parts_is_refused_or_changes_nothing(original, tmp_path):
    def parts(path):
        with archive.opened(path) as (opened, manifest):
            archive.verify(opened, manifest, no_progress)
            return {name: opened.read(name) for name in opened.namelist()}

    content, whole, draw = original.archive.read_bytes(), parts(original.archive), random.Random(0)
    refused = 0
    for _ in range(60):
        changed = bytearray(content)
        changed[draw.randrange(ZipFile(original.archive).start_dir, len(content))] ^= 1 << draw.randrange(8)
        (tmp_path / "changed.zip").write_bytes(changed)
        try:
            assert parts(tmp_path / "changed.zip") == whole
        except Refusal:
            refused += 1
    assert refused > 30


def lose_a_picture():
    default_storage.delete(next(files.stored_names("originals/")))


def test_backup_replaces_only_a_backup_and_names_lost_pictures(museum, tmp_path):
    (path := tmp_path / "notes.txt").write_text("Keep me")
    assert "is not a backup. Choose another name." in museum.fails("backup", path)
    assert path.read_text() == "Keep me"

    museum.succeeds("backup", tmp_path / "nightly.zip")
    museum.call(lose_a_picture)
    assert "the backup lacks: 1, such as originals/" in museum.succeeds("backup", tmp_path / "nightly.zip")
