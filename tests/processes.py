"""The `artionym` command in processes of its own, as a user runs it."""

import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import psycopg
import pytest

from tests import linear_engine
from tests.forking import Fork, artionym, enter_namespaces_of
from tests.helpers import eventually

CHECKOUT = Path(__file__).parent.parent


@dataclass
class Site:
    process: subprocess.Popen
    log: Path
    url: str
    first_admin_link: str | None


class Home:
    def __init__(self, folder, program=(sys.executable, CHECKOUT / "manage.py"), **variables):
        self.folder = folder
        self.program = program
        self.variables = {"ARTIONYM_HOME": folder, **variables}
        self.enter = None  # called first in each fork
        self._started = []

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for process in self._started:
            process.terminate()
            process.wait(timeout=30)

    def run(self, *args, **variables):
        return subprocess.run(**self._call(args, variables), capture_output=True, text=True, timeout=900)

    def spawn(self, *args, log):
        with log.open("w") as output:
            process = subprocess.Popen(**self._call(args, {}), stdout=output, stderr=output, start_new_session=True)
        self._started.append(process)
        return process

    def fork(self, *args, after=(), **variables):
        """As `spawn`, but quick. The process first calls the functions in `after`."""
        return self._fork([*after, partial(artionym, *args)], variables)

    def succeeds(self, *args, **options):
        """As `run`, but quick. Returns all that it printed."""
        process = self.fork(*args, **options)
        assert process.wait() == 0, process.output
        return process.output

    def fails(self, *args, **options):
        process = self.fork(*args, **options)
        assert process.wait() == 1, process.output
        assert "Traceback" not in process.output, process.output
        return process.output

    def call(self, function, *args, seconds=300, **kwargs):
        """In a process that has this home's database and storage."""
        process = self._fork([partial(function, *args, **kwargs)], {})
        process.wait(seconds)
        return process.result

    def count(self, rows):
        return self.query(f"select count(*) from {rows}")[0][0]

    def start(self, *args):
        log = self._new_log()
        return self._site(self.spawn("start", *args, "--port", "0", log=log), log)

    def serve(self, *args, **variables):
        """As `start`, but quick, and with no worker."""
        process = self.fork("start", "--no-worker", "--port", "0", *args, **variables)
        return self._site(process, process.log)

    def serve_with_worker(self, *args):
        site = self.serve(*args)
        self.fork("worker")
        eventually(lambda: self.count("jobs_worker"))
        return site

    def query(self, sql):
        if url := self.variables.get("DATABASE_URL"):
            with psycopg.connect(url) as database:
                return cursor.fetchall() if (cursor := database.execute(sql)).description else []
        with closing(sqlite3.connect(self.folder / "artionym.sqlite3", timeout=60)) as database, database:
            return database.execute(sql).fetchall()

    def _site(self, process, log):
        eventually(lambda: "Its data is in" in log.read_text() or process.poll() is not None)
        output = log.read_text()
        assert process.poll() is None, output
        link = re.search(r"http\S+/welcome/\S+", output)
        return Site(process, log, re.search(r"running at (\S+)/", output)[1], link and link[0])

    def _fork(self, steps, variables):
        place = self._call([], variables)
        steps = [linear_engine.register, *steps]
        self._started.append(Fork(steps, env=place["env"], cwd=place["cwd"], log=self._new_log(), enter=self.enter))
        return self._started[-1]

    def _new_log(self):
        return self.folder.with_name(f"{self.folder.name}-{len(self._started)}.log")

    def _call(self, args, variables):
        environment = os.environ | {name: str(value) for name, value in (self.variables | variables).items()}
        return {"args": [*self.program, *args], "env": environment, "cwd": self.folder.parent}


class SmallDisk:
    """A real file system of a few megabytes, in place of a home's folder, which only that home's forks see."""

    def __init__(self, home):
        self._home = home

    def __enter__(self):
        script = 'mount -t tmpfs -o size=24m small "$0" && echo mounted && cat'
        command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, self._home.folder]
        if not shutil.which("unshare"):
            pytest.skip("a small disk needs Linux")
        self._holder = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        if not self._holder.stdout.readline():
            pytest.skip("a small disk needs user namespaces, which this machine does not allow")
        self._inside = Path(f"/proc/{self._holder.pid}/root{self._home.folder}")
        shutil.copytree(self._home.folder, self._inside, dirs_exist_ok=True)
        self._home.enter = partial(enter_namespaces_of, self._holder.pid)
        return self

    def __exit__(self, *error):
        """Stops the home's processes, and puts what they left back on the ordinary disk."""
        self._home.__exit__()
        self._home.enter = None
        left = shutil.copytree(self._inside, self._home.folder.with_name("small disk"))
        self._holder.communicate()
        shutil.rmtree(self._home.folder)
        left.rename(self._home.folder)

    def fill(self):
        with suppress(OSError), (self._inside / "filler").open("ab", buffering=0) as filler:
            while filler.write(bytes(2**16)):
                pass

    def make_room(self):
        (self._inside / "filler").unlink()
