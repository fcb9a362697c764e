"""Real processes that start in a moment, as copies of one that has imported the slow libraries and done no more."""

import ctypes
import multiprocessing
import os
import pickle
import subprocess
import sys

_original = multiprocessing.get_context("forkserver")
_original.set_forkserver_preload(
    [
        "boto3.session",
        "celery.apps.worker",
        "django.core.management.commands.migrate",
        "django.test",
        "kombu.transport.redis",
        "kombu.transport.sqlalchemy",
        "ml.encoders",
        "ml.fitting",
        "psycopg",
        "pytest",
        "scipy.stats",
        "torch._dynamo",
        "transformers.models.siglip.image_processing_siglip",
        "transformers.models.siglip.modeling_siglip",
        "transformers.models.siglip.processing_siglip",
    ]
)


class Fork:
    """Calls each of `steps` with Django set up. It has as much of `subprocess.Popen` as the tests need."""

    def __init__(self, steps, *, env, cwd, log, enter=None):
        self.log = log
        log.touch()
        # Pickled apart, since unpickling them imports models.
        self._process = _original.Process(target=_run, args=[pickle.dumps(steps), env, cwd, log, enter])
        self._process.start()
        self.pid, self.terminate, self.kill = self._process.pid, self._process.terminate, self._process.kill

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=300):
        self._process.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired(self.output, timeout)
        return self.poll()

    @property
    def output(self):
        return self.log.read_text()

    @property
    def result(self):
        """What the last step returned."""
        assert self.wait() == 0, self.output
        return pickle.loads(self.log.with_suffix(".result").read_bytes())


def artionym(*args):
    from artionym_site.cli import main

    sys.argv = ["artionym", *map(str, args)]
    main()


def enter_namespaces_of(pid):
    for kind in ("user", "mnt"):
        assert ctypes.CDLL(None).setns(os.open(f"/proc/{pid}/ns/{kind}", os.O_RDONLY), 0) == 0


def _run(steps, env, cwd, log, enter):
    if enter:
        enter()
    os.environ.clear()
    os.environ.update(env, DJANGO_SETTINGS_MODULE="artionym_site.settings")
    os.chdir(cwd)
    os.nice = lambda increment: 0  # or a worker for long jobs would starve beside other test runs
    with log.open("a") as output:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(output.fileno(), stream.fileno())

    import django

    django.setup()
    results = [step() for step in pickle.loads(steps)]
    log.with_suffix(".result").write_bytes(pickle.dumps(results[-1]))
