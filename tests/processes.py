"""The `artionym` command in processes of its own, as a user runs it."""

import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import psycopg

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

    def start(self, *args):
        log = self.folder.parent / f"site-{len(self._started)}.log"
        process = self.spawn("start", *args, "--port", "0", log=log)
        eventually(lambda: "Its data is in" in log.read_text() or process.poll() is not None)
        output = log.read_text()
        assert process.poll() is None, output
        link = re.search(r"http\S+/welcome/\S+", output)
        return Site(process, log, re.search(r"running at (\S+)/", output)[1], link and link[0])

    def query(self, sql):
        if url := self.variables.get("DATABASE_URL"):
            with psycopg.connect(url) as database:
                return cursor.fetchall() if (cursor := database.execute(sql)).description else []
        with closing(sqlite3.connect(self.folder / "artionym.sqlite3", timeout=60)) as database, database:
            return database.execute(sql).fetchall()

    def _call(self, args, variables):
        environment = os.environ | {name: str(value) for name, value in (self.variables | variables).items()}
        return {"args": [*self.program, *args], "env": environment, "cwd": self.folder.parent}
