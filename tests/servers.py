"""Throwaway PostgreSQL, Redis and S3 servers on loopback."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psycopg
import redis


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Server:
    user = None

    def __init__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="artionym-server-"))
        self.password = secrets.token_hex(8)
        self.process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self):
        log = self.folder / "log"
        with log.open("w") as output:
            self.process = subprocess.Popen(
                self.command(), cwd=self.folder, user=self.user, stdout=output, stderr=output
            )
        while self.says_when_ready not in log.read_text():
            assert self.process.poll() is None, log.read_text()
            time.sleep(0.02)

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait()


class PostgreSQL(Server):
    """It sorts as English does, like most museums' and unlike SQLite. Artionym's role is no superuser."""

    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    says_when_ready = "ready to accept connections"
    stop_signal = signal.SIGINT
    tuning = ("-F",)

    def __enter__(self):
        if self.user:
            shutil.chown(self.folder, self.user)
        options = "--auth-host=scram-sha-256 --auth-local=trust --username=owner --no-sync --encoding=UTF8 --locale=C"
        initdb = [self._program("initdb"), *options.split(), "--locale-provider=icu", "--icu-locale=en-US", "data"]
        subprocess.run(initdb, cwd=self.folder, user=self.user, check=True, stdout=subprocess.DEVNULL)
        self.start()
        self._as_owner(f"CREATE ROLE museum LOGIN CREATEDB PASSWORD '{self.password}'")
        return self

    def command(self):
        listening = ["-h", "127.0.0.1", "-p", str(self.port), "-k", self.folder]
        return [self._program("postgres"), "-D", "data", *listening, *self.tuning]

    def new_database(self):
        name = f"museum_{secrets.token_hex(4)}"
        self._as_owner(f"CREATE DATABASE {name} OWNER museum")
        return f"postgresql://museum:{self.password}@127.0.0.1:{self.port}/{name}"

    def settle(self):
        self._as_owner("CHECKPOINT")

    def _as_owner(self, sql):
        place = {"host": str(self.folder), "port": self.port, "dbname": "postgres"}
        with psycopg.connect(**place, user="owner", autocommit=True) as connection:
            connection.execute(sql)

    def _program(self, name):
        """Debian keeps them off the path."""
        return shutil.which(name) or max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default=name)


class Redis(Server):
    """It keeps nothing on disk, so a restart loses every message."""

    says_when_ready = "Ready to accept connections"
    stop_signal = signal.SIGKILL

    def command(self):
        listening = ["--bind", "127.0.0.1", "--port", str(self.port)]
        return ["redis-server", *listening, "--requirepass", self.password, "--save", ""]

    @property
    def url(self):
        return f"redis://:{self.password}@127.0.0.1:{self.port}/0"

    @property
    def client(self):
        return redis.Redis.from_url(self.url)


class S3(Server):
    """Moto's stand-in, with one bucket."""

    says_when_ready = "Running on"
    stop_signal = signal.SIGKILL

    def __enter__(self):
        import boto3

        self.start()
        keys = {"aws_access_key_id": "museum", "aws_secret_access_key": self.password}
        endpoint = self.variables["AWS_ENDPOINT_URL"]
        boto3.client("s3", "us-east-1", endpoint_url=endpoint, **keys).create_bucket(Bucket="museum")
        return self

    def command(self):
        return [sys.executable, "-m", "moto.server", "--host", "127.0.0.1", "--port", str(self.port)]

    def new_place(self):
        return f"s3://museum/{secrets.token_hex(4)}"

    @property
    def variables(self):
        return {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}",
            "AWS_ACCESS_KEY_ID": "museum",
            "AWS_SECRET_ACCESS_KEY": self.password,
            "AWS_DEFAULT_REGION": "us-east-1",
        }
