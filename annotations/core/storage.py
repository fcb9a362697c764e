from contextlib import suppress
from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage

from ml.files import written_then_renamed


class AtomicFileStorage(FileSystemStorage):
    """Files appear whole or not at all. They are named by content, so saving a name again replaces it."""

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def _save(self, name: str, content: File) -> str:
        with written_then_renamed(Path(self.path(name))) as file:
            file.writelines(content.chunks())
        return name


def stored_bytes(name: str) -> bytes:
    with default_storage.open(name) as file:
        return file.read()


def empty_folder(folder: str) -> None:
    """Of its files, in whatever storage is in use."""
    with suppress(FileNotFoundError):
        for name in default_storage.listdir(folder)[1]:
            default_storage.delete(f"{folder}/{name}")
