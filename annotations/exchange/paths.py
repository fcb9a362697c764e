import os
import unicodedata
from functools import cache
from pathlib import Path, PureWindowsPath

is_file = os.path.isfile  # since Path.is_file raises on a name that is too long


class FileFinder:
    """Finds the files that a sheet names, although it was written on a system that spells paths otherwise."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._names_in = cache(_names_by_spelling)

    def find(self, written: str) -> Path:
        """A path that does not exist, where nothing or more than one file matches."""
        if is_file(exact := self._folder / written):
            return exact
        path = self._folder
        for part in PureWindowsPath(written).parts:
            names = [part] if part == ".." else self._names_in(path).get(_spelling(part), [])
            if part not in names and len(names) != 1:
                return exact
            path /= part if part in names else names[0]
        return path


def _names_by_spelling(folder: Path) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for entry in folder.glob("*"):
        names.setdefault(_spelling(entry.name), []).append(entry.name)
    return names


def _spelling(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
