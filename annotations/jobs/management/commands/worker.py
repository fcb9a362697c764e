import argparse
import os
import signal
import sys
import threading
from typing import Any

from django.core.management import CommandParser

from annotations.core.commands import HomeCommand
from annotations.core.errors import Refusal
from annotations.jobs.kinds import Queue
from annotations.jobs.worker import work


class Command(HomeCommand):
    help = "Run a worker alone."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--until-idle", action="store_true", help="stop when no job is left")
        parser.add_argument("--queue", type=Queue, choices=list(Queue), help="take only these jobs (default: both)")
        # How `start` makes sure that its worker never outlives it.
        parser.add_argument("--until-input-ends", action="store_true", help=argparse.SUPPRESS)

    def handle(self, *, queue: Queue | None, until_idle: bool, until_input_ends: bool, **options: Any) -> None:
        if queue == Queue.LONG:
            os.nice(10)  # pages and uploads come first
        stop = threading.Event()
        for stop_signal in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop_signal, lambda *_: stop.set())
        if until_input_ends:
            threading.Thread(target=_set_when_input_ends, args=[stop], daemon=True).start()

        failure = ""
        try:
            work(queues=[queue] if queue else list(Queue), stop=stop, until_idle=until_idle, progress=self.progress)
        except Refusal as refusal:
            failure = f"{refusal}\n"
        self.progress.close()
        print(failure, end="", file=sys.stderr, flush=True)
        # An ordinary exit would wait for a download to end. Jobs are written to survive this.
        os._exit(1 if failure else 0)


def _set_when_input_ends(stop: threading.Event) -> None:
    os.read(sys.stdin.fileno(), 1)
    stop.set()
