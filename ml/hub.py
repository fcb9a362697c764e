"""Finds a pretrained model's files: in a folder, in the download cache, or on the hub."""

import hashlib
import io
import os
from functools import cache
from pathlib import Path
from typing import Any

from ml.progress import Progress, no_progress

_NEEDED_FILES = ["*.jinja", "*.json", "*.safetensors", "*.model", "*.txt"]  # never pickled weights
_SAMPLES_PER_FILE = 64


class ModelUnavailable(Exception):
    """A model cannot be fetched or loaded. The text says why, and what to do."""


def model_folder(name: str, progress: Progress = no_progress) -> Path:
    """The network is used only for a model that is not wholly on this machine yet."""
    if Path(name).is_dir():
        return Path(name)
    if Path(name).is_absolute():
        raise ModelUnavailable(f"The model folder {name} does not exist.")

    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read when the library is imported
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import IncompleteSnapshotError, LocalEntryNotFoundError

    try:
        try:
            folder = snapshot_download(name, allow_patterns=_NEEDED_FILES, local_files_only=True)
        except (LocalEntryNotFoundError, IncompleteSnapshotError):
            folder = snapshot_download(name, allow_patterns=_NEEDED_FILES, tqdm_class=_reporting_bar(progress))
    except Exception as error:  # the hub client passes on its HTTP library's errors beside its own
        raise ModelUnavailable(
            f"The model {name} is not on this machine and could not be downloaded. Check its name, the "
            f"connection to huggingface.co and the free disk space. ({str(error).strip().splitlines()[0]})"
        ) from error
    return Path(folder)


def model_key(name: str) -> str:
    """Names a model for stored vectors. A folder keeps its key when moved, but not with other weights."""
    if not Path(name).is_dir():
        return name
    files = {path: path.stat() for path in sorted(Path(name).glob("*.safetensors"))}
    return _key_of_weights(tuple((path, stat.st_size, stat.st_mtime_ns) for path, stat in files.items()))


@cache
def _key_of_weights(files: tuple[tuple[Path, int, int], ...]) -> str:
    digest = hashlib.sha256()
    for path, size, _modified in files:
        with path.open("rb") as file:
            for sample in range(_SAMPLES_PER_FILE):
                file.seek(sample * size // _SAMPLES_PER_FILE)
                digest.update(file.read(4096))
    return f"folder:{digest.hexdigest()[:16]}"


def _reporting_bar(progress: Progress) -> Any:
    """The hub client reports only to progress bars, so this makes one that passes the figures on."""
    from tqdm import tqdm

    class ReportingBar(tqdm):
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            super().__init__(*args, **{**kwargs, "file": io.StringIO(), "disable": False, "mininterval": 0.5})

        def display(self, *args: Any, **kwargs: Any) -> None:
            # Of the client's three bars, this one counts the bytes that are on disk.
            if self.desc.startswith("Reconstruct") and self.total and self.total >= 10**6:
                progress("Downloading the model (MB)", int(self.n) // 10**6, int(self.total) // 10**6)

    return ReportingBar
