"""Reads the environment for the settings, and says what is wrong with it. No message repeats a password."""

import os
from ipaddress import ip_address
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
from django.core.exceptions import ImproperlyConfigured


def variable(name: str, default: str = "") -> str:
    return os.environ.get(f"ARTIONYM_{name}", "").strip() or default


def database(home: Path) -> dict[str, Any]:
    if not (url := _server_url("DATABASE_URL")):
        log = "PRAGMA journal_mode=WAL; PRAGMA journal_size_limit=64000000"  # or it stays as large as it ever was
        # A transaction that starts by reading fails at once if it later finds another writer.
        options = {"transaction_mode": "IMMEDIATE", "timeout": 60, "init_command": log}
        path = home / "artionym.sqlite3"
        return {"ENGINE": "django.db.backends.sqlite3", "NAME": path, "CONN_MAX_AGE": None, "OPTIONS": options}
    wrong = ImproperlyConfigured(
        "DATABASE_URL must look like postgresql://user:password@host:5432/name, with any of / ? # @ % in the "
        "password percent-encoded. Without it, Artionym uses SQLite."
    )
    try:
        config = dj_database_url.parse(url, conn_max_age=None, conn_health_checks=True)
    except ValueError:
        raise wrong from None
    if config["ENGINE"] != "django.db.backends.postgresql" or not config["NAME"]:
        raise wrong
    # Without these, a server that has vanished is waited for until the kernel gives up.
    patience = {"connect_timeout": 5, "keepalives_idle": 30, "keepalives_interval": 10, "tcp_user_timeout": 60_000}
    return {**config, "ENGINE": "artionym_site.postgresql", "OPTIONS": patience | config.get("OPTIONS", {})}


def broker(home: Path) -> tuple[str, dict[str, Any]]:
    """Its URL and its transport's options."""
    if not (url := _server_url("BROKER_URL")):
        # kombu leaves the closing of connections to the garbage collector. With a limit, a page would wait for it.
        return f"sqla+sqlite:///{home / 'broker.sqlite3'}", {"max_overflow": -1}
    if not url.startswith(("redis://", "rediss://", "redis+socket://")):
        raise ImproperlyConfigured("BROKER_URL must look like redis://:password@host:6379/0, or rediss:// for TLS.")
    # A page that queues a job must not wait for a broker that is down.
    return url, {"global_keyprefix": "artionym:", "max_retries": 0, "socket_connect_timeout": 1, "socket_timeout": 3}


def storage(home: Path) -> tuple[Path, dict[str, Any]]:
    """The folder for pictures and trained models, and the backend, which has no use for it if it is a bucket."""
    own_folder, on_disk = home / "images", {"BACKEND": "annotations.core.storage.AtomicFileStorage"}
    if not (place := variable("STORAGE")):
        return own_folder, on_disk
    if place.startswith("s3://") and (url := urlsplit(place)).netloc:
        os.environ.setdefault("AWS_EC2_METADATA_DISABLED", "true")  # or missing keys are sought on the network
        options = {"bucket_name": url.netloc, "location": url.path.strip("/")}
        return own_folder, {"BACKEND": "annotations.core.s3.BucketStorage", "OPTIONS": options}
    # Never created: where a share is not mounted, that would keep files from the other machines.
    if not (folder := Path(place).expanduser()).is_dir():
        raise ImproperlyConfigured(f"ARTIONYM_STORAGE must be a folder that exists, or s3://bucket, not {place}")
    return folder.resolve(), on_disk


def trusted_proxy() -> str:
    if (address := variable("TRUSTED_PROXY")) in ("", "*"):
        return address
    try:
        return str(ip_address(address))
    except ValueError:
        raise ImproperlyConfigured(f"ARTIONYM_TRUSTED_PROXY must be one IP address, or *, not {address}") from None


def _server_url(name: str) -> str:
    return variable(name, os.environ.get(name, "").strip())
