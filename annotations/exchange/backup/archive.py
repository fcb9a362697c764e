"""The archive: a ZIP file of `manifest.json`, `records/TABLE.jsonl` and `files/NAME`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from zipfile import BadZipFile, ZipFile, ZipInfo

from django.utils.translation import gettext as _

from annotations.core.errors import Refusal
from ml.progress import Progress

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
FILES = "files/"
CHUNK_BYTES = 2**20
_FORMAT_KEY = "artionym_backup"


@dataclass(frozen=True)
class Manifest:
    made_at: str
    migrations: list[list[str]]  # app and name of each; they say what the tables look like
    rows: dict[str, int]  # by table
    last_ids: dict[str, int]  # by table, so that a deleted row's id is not given out again
    files: int
    secret_key: str | None  # so that sessions and open pages outlive a move

    @property
    def contents(self) -> str:
        counts = {"records": f"{sum(self.rows.values()):,}", "files": f"{self.files:,}"}
        return _("%(records)s records and %(files)s files") % counts

    def write_to(self, archive: ZipFile) -> None:
        archive.writestr(MANIFEST, json.dumps({_FORMAT_KEY: FORMAT_VERSION, **asdict(self)}, indent=1))


def records_name(table: str) -> str:
    return f"records/{table}.jsonl"


def files_in(archive: ZipFile) -> dict[str, ZipInfo]:
    """By their names in storage."""
    return {entry.filename.removeprefix(FILES): entry for entry in archive.filelist if entry.filename.startswith(FILES)}


def begins_like_a_backup(path: Path) -> bool:
    """Even if it is cut short. A ZIP file's first name stands at byte 30."""
    with path.open("rb") as file:
        start = file.read(38)
    return start.startswith(b"PK") and start.endswith(b"records/")


def later_release(path: Path) -> Refusal:
    return Refusal(_("A later release of Artionym made %(path)s. Upgrade, then restore it.") % {"path": path})


@contextmanager
def opened(path: Path) -> Iterator[tuple[ZipFile, Manifest]]:
    if not begins_like_a_backup(path):
        raise Refusal(_("%(path)s is not a backup of Artionym. Nothing was restored.") % {"path": path})
    with _damage_named(path):
        archive = ZipFile(path)
    with archive:
        with _damage_named(path):
            fields = json.loads(archive.read(MANIFEST))
            if fields.pop(_FORMAT_KEY) > FORMAT_VERSION:
                raise later_release(path)
            manifest = Manifest(**fields)
        yield archive, manifest


def verify(archive: ZipFile, manifest: Manifest, progress: Progress) -> None:
    """Reads every part against its checksum."""
    with _damage_named(archive.filename):
        if len(files_in(archive)) != manifest.files or set(map(records_name, manifest.rows)) - set(archive.namelist()):
            raise BadZipFile("some of its parts are missing")
        for number, entry in enumerate(archive.filelist, start=1):
            with archive.open(entry) as part:
                while part.read(CHUNK_BYTES):
                    pass
            progress(_("Checking the archive"), number, len(archive.filelist))


@contextmanager
def _damage_named(path: object) -> Iterator[None]:
    try:
        yield
    except Refusal:
        raise
    except Exception as error:  # `zipfile` has some ten ways to say so
        message = _("%(path)s is damaged or cut short. Nothing was restored. (%(error)s)")
        raise Refusal(message % {"path": path, "error": error}) from error
