"""What every part of the benchmarks works with: homes, clocks and tables."""

import os
import re
import shutil
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from annotations.core.home import prepare_home
from tests import servers
from tests.benchmarks.speed.museum import furnish
from tests.benchmarks.speed.records import write_sheet
from tests.processes import Home


class PostgreSQL(servers.PostgreSQL):
    tuning = ()  # as it is installed, waiting for the disk at each commit


@dataclass(frozen=True)
class Bench:
    data: Path
    work: Path  # may be kept between runs
    scratch: Path
    sizes: list[int]

    def museum(self, size):
        """A copy of the made-up museum with this many paintings, on SQLite."""
        return self._copy_of(f"museum-{size}", lambda home: self._build_museum(home, size))

    def museum_on(self, server, size):
        """The same in a new database of a `PostgreSQL` server."""
        home = self.empty_home(f"museum-{size}-{time.monotonic_ns()}", DATABASE_URL=server.new_database())
        self._build_museum(home, size)
        server.settle()  # or it would be writing the museum out while pages are timed
        return home

    def trained(self):
        """A copy of a home with the real catalogue, its suggestions, and both default engines trained and live."""

        def build(home):
            measured(home, "import_collection", self.data / "paintings/catalogue.csv")
            for kind in ("titles", "tags"):
                measured(home, "retrain", kind, "--promote")
            measured(home, "worker", "--until-idle")

        return self._copy_of("trained", build)

    def sheet(self, size):
        path = self.scratch / f"records-{size}.csv"
        if not path.exists():
            write_sheet(self.data, path, size)
        return path

    def empty_home(self, name, **variables):
        return Home(self.scratch / name, **variables)

    def _build_museum(self, home, size):
        measured(home, "import_collection", self.sheet(size))
        home.call(furnish, self.data, seconds=None)

    def _copy_of(self, name, build):
        kept = self.work / name
        if not kept.exists():
            note(f"Preparing {kept}")
            with self.empty_home(f"unfinished-{name}") as home:
                build(home)
            home.folder.rename(kept)
        copy = self.scratch / f"{name}-{time.monotonic_ns()}"
        shutil.copytree(kept, copy, ignore=lambda folder, names: ["images"] if Path(folder) == kept else [])
        shutil.copytree(kept / "images", copy / "images", copy_function=os.link)  # which are replaced, never changed
        (home := Home(copy)).call(prepare_home)  # it may have been kept from before a migration
        return home


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.1f} s, {self.megabytes:,.0f} MB"


def measured(home, *args):
    """Runs a command as a user would, start-up included."""
    log, began = home.folder.with_name(f"{home.folder.name}.log"), time.perf_counter()
    process = home.spawn(*args, log=log)
    megabytes = 0
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        megabytes = peak_megabytes(process.pid) or megabytes  # `ru_maxrss` would start from this process's own
        time.sleep(0.01)
    _pid, status, usage = ended
    process.returncode = status
    assert status == 0, log.read_text()
    return Cost(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, megabytes)


def seconds_of(action):
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def median_milliseconds(action, repeats=15, *, warming=1):
    """When warm: the first calls do not count."""
    for _ in range(warming):
        action()
    return 1000 * median(seconds_of(action) for _ in range(repeats))


def peak_megabytes(pid):
    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(peak[1]) / 1024 if peak else 0  # it has just ended


def table(title, headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    print(f"\n## {title}\n", *(f"| {' | '.join(map(str, line))} |" for line in lines), sep="\n", flush=True)


def note(text):
    print(text, file=sys.stderr, flush=True)


def hardware():
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{len(os.sched_getaffinity(0))} cores of {processor[1] if processor else os.uname().machine}"
