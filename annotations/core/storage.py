from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage

from ml.files import written_then_renamed


class AtomicFileStorage(FileSystemStorage):
    """Files appear whole or not at all. They are named by content, so saving a name again replaces it."""

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def _save(self, name: str, content: File) -> str:
        with written_then_renamed(Path(self.path(name))) as file:
            file.writelines(content.chunks())
        return name
