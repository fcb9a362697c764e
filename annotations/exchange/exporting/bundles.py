"""Many files as one folder or ZIP file, which appears whole or not at all."""

import shutil
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from django.core.files.storage import default_storage
from django.utils.translation import gettext as _

from annotations.core.errors import Refusal
from ml.files import written_then_renamed

_PARTIAL = ".artionym-partial-"


class Bundle:
    def __init__(self, create: Callable[[str], AbstractContextManager[IO[bytes]]]) -> None:
        self.create = create
        self._copied: set[str] = set()

    def copy_stored(self, stored_name: str, name: str) -> bool:
        """False if storage has lost it."""
        if name not in self._copied:
            try:
                stored = default_storage.open(stored_name)
            except FileNotFoundError:
                return False
            with stored, self.create(name) as file:
                shutil.copyfileobj(stored, file)
            self._copied.add(name)
        return True

    @contextmanager
    def alongside(self, name: str) -> Iterator[IO[bytes]]:
        """For a file that grows while others are written, which a ZIP file does not allow."""
        with tempfile.TemporaryFile() as growing:
            yield growing
            growing.seek(0)
            with self.create(name) as file:
                shutil.copyfileobj(growing, file)


@contextmanager
def zip_bundle(path: Path) -> Iterator[Bundle]:
    def create(name: str) -> IO[bytes]:
        member = ZipInfo(name, time.localtime()[:6])
        member.compress_type = ZIP_DEFLATED if name.endswith((".json", ".jsonl", ".csv")) else ZIP_STORED
        member.external_attr = 0o644 << 16  # readable by a web server
        return archive.open(member, "w", force_zip64=True)

    with written_then_renamed(path) as file, ZipFile(file, "w") as archive:
        yield Bundle(create)


@contextmanager
def folder_bundle(path: Path, names: Sequence[str]) -> Iterator[Bundle]:
    """Replaces an earlier bundle, so that nothing in it stays published. Of the top-level `names`, it has the first."""

    def create(name: str) -> IO[bytes]:
        (new / name).parent.mkdir(parents=True, exist_ok=True)
        return (new / name).open("wb")

    present = {entry.name for entry in path.iterdir() if entry.name[0] != "."} if path.exists() else set()
    if present and not (names[0] in present and present <= set(names)):
        raise Refusal(_("%(path)s holds other files than an earlier export. Name a new folder.") % {"path": path})
    path.mkdir(parents=True, exist_ok=True)
    for left_by_a_kill in path.glob(f"{_PARTIAL}*"):
        shutil.rmtree(left_by_a_kill)
    with tempfile.TemporaryDirectory(prefix=_PARTIAL, dir=path) as scratch:
        new = Path(scratch)
        yield Bundle(create)
        for name in names:
            if name in present:
                (path / name).rename(new / f"old-{name}")
            if (new / name).exists():
                (new / name).rename(path / name)
