"""Every command that moves data, at each size: its time, its peak memory, and how both grow."""

import csv
import sqlite3
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

from tests.benchmarks.speed.bench import PostgreSQL, measured, note, seconds_of, table
from tests.benchmarks.speed.records import records

# The latest import that still stands, as its button in the history does.
UNDO = """
from annotations.collection.undo import undo
latest = Revision.objects.undoable().latest("pk").change
undo(by=User.objects.get_or_create(username="ada")[0], revisions=latest.revisions.all())
"""
IMPORTED = "collection_revision, collection_change c WHERE change_id = c.id AND action = 'import' AND NOT undone"


def run(bench):
    costs, waits = defaultdict(list), {}
    for size in bench.sizes:
        for task, cost, waited in _importing(bench, size):
            costs[task].append(cost)
            waits[task] = f"{waited:.1f} s"
        for task, cost in _moving_a_museum(bench, size):
            costs[task].append(cost)
        note(f"{size:,}: {', '.join(f'{task} {each[-1]}' for task, each in costs.items())}")
    growth = f"growth, for {bench.sizes[-1] / bench.sizes[0]:g}× the paintings"
    table(
        "Commands, on SQLite unless said",
        ["", *(f"{size:,}" for size in bench.sizes), growth, "another writer's longest wait"],
        [[task, *each, _growth(each[0], each[-1]), waits.get(task, "")] for task, each in costs.items()],
    )


def _importing(bench, size):
    sheet, revised = bench.sheet(size), _revised_sheet(bench, size)
    steps = [
        ("dry run", ["import_collection", sheet, "--dry-run"], 0),
        ("import CSV", ["import_collection", sheet], size),
        ("import it again, unchanged", ["import_collection", sheet], size),
        ("import a new title and tag for each", ["import_collection", revised], 2 * size),
        ("undo those updates", ["shell", "--command", UNDO], size),
        ("undo the first import", ["shell", "--command", UNDO], 0),
    ]
    with _new_home(bench, f"importing-{size}") as home, ThreadPoolExecutor() as threads:
        for task, command, standing in steps:
            running = threads.submit(measured, home, *command)
            waited = _longest_wait(home, running)
            yield task, running.result(), waited
            assert home.count(IMPORTED) == standing


def _moving_a_museum(bench, size):
    """With a picture, an embedding and suggestions for each painting, and decisions and ratings."""
    folder, backup = bench.scratch, bench.scratch / f"backup-{size}.zip"
    with bench.museum(size) as museum:
        for format, suffix in {"csv": "csv", "xlsx": "xlsx", "jsonl": "jsonl", "iiif": "zip"}.items():
            output = folder / f"export.{suffix}"
            yield (
                f"export {format.upper()}",
                measured(museum, "export_collection", "--format", format, "--output", output),
            )
        yield "backup", measured(museum, "backup", backup)
    for format in ("xlsx", "jsonl"):
        with _new_home(bench, f"{format}-{size}") as home:
            yield (
                f"import the {format.upper()} export",
                measured(home, "import_collection", folder / f"export.{format}"),
            )
            assert home.count("collection_painting") == size
    with _new_home(bench, f"restored-{size}") as home:
        yield "restore", measured(home, "restore", backup)
    with PostgreSQL() as server, _new_home(bench, f"postgresql-{size}", DATABASE_URL=server.new_database()) as home:
        yield "restore, PostgreSQL", measured(home, "restore", backup)
        assert home.count("collection_painting") == size
        yield "backup, PostgreSQL", measured(home, "backup", backup)


def _new_home(bench, name, **variables):
    home = bench.empty_home(name, **variables)
    measured(home, "migrate")
    return home


def _revised_sheet(bench, size):
    path = bench.scratch / f"revised-{size}.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "title", "tags"])
        for row in records(bench.data, size):
            writer.writerow([row["id"], f"{row['title']} II", f"retagged work|{row['tags'].partition('|')[2]}"])
    return path


def _longest_wait(home, running):
    """For the database, as a rater's answer would have to, five times a second."""
    with closing(sqlite3.connect(home.folder / "artionym.sqlite3", timeout=60)) as database:
        waits = [0]
        while not wait([running], timeout=0.2).done:
            waits.append(seconds_of(lambda: database.executescript("BEGIN IMMEDIATE; ROLLBACK")))
    return max(waits)


def _growth(first, last):
    return f"{last.seconds / first.seconds:.1f}× time, {last.megabytes / first.megabytes:.1f}× memory"
