"""Matches the file names that sheets give with real files, whatever their case, accents and slashes."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache, lru_cache
from pathlib import Path

from ml.text import fold

Parts = tuple[str, ...]

_TOP = ""  # stands before the first part of every path, so that only whole paths agree that far


def parts_of(name: str) -> Parts:
    return tuple(part for part in name.replace("\\", "/").split("/") if part not in ("", "."))


def paired(wanted: Iterable[str], available: Iterable[str], *, in_any_folder: bool = True) -> dict[str, str]:
    """The available name that each wanted one stands for: itself, or else the only one that ends as it does.

    Nothing is guessed, so `a/1.jpg` and `b/1.jpg` do not both get the one `1.jpg`. Without `in_any_folder`, one path
    must be the end of the other.
    """
    wanted, available = set(wanted), set(available)
    pairs = {name: name for name in wanted & available}
    if len(pairs) == len(wanted) or not available:
        return pairs
    shared = set(map(_base_name, wanted - available)) & set(map(_base_name, available))
    ours, theirs = ([name for name in names if _base_name(name) in shared] for names in (wanted, available))
    spelt = defaultdict(list)
    for name in theirs:
        spelt[_spelling(name)].append(name)
    rivals, candidates = _by_ending(ours), _by_ending(theirs)
    for name in set(ours) - available:
        meant = next((e for e in _endings(name) if len(rivals[e]) == len(candidates[e]) == 1), None)
        names = spelt[_spelling(name)] or (spelt[next(iter(candidates[meant]))] if meant else [])
        if len(names) == 1 and (in_any_folder or _one_ends_the_other(name, names[0])):
            pairs[name] = names[0]
    return pairs


def by_stem(names: Iterable[str]) -> dict[str, str]:
    """Pictures are often named after their paintings' numbers. Look one up folded."""
    found = defaultdict(list)
    for name in names:
        found[_base_name(name).rpartition(".")[0]].append(name)
    return {stem: same[0] for stem, same in found.items() if stem and len(same) == 1}


def files_near(folder: Path, names: Collection[str]) -> dict[str, Path]:
    """Those that a sheet in this folder may mean by these names, which may lead out of it or come from elsewhere."""
    entries = cache(_entries)
    files: dict[Path, list[str]] = {}
    for parents in {parts_of(name)[:-1] for name in names}:
        for start in range(len(parents) + 1):
            places = [folder]
            for part in parents[start:]:
                places = [place / name for place in places for name in entries(place)[1].get(fold(part), [])]
            files |= {place: entries(place)[0] for place in places}
    near = {(place / name).relative_to(folder).as_posix(): place / name for place in files for name in files[place]}
    absolute = {name: Path(name) for name in names if name.startswith(folder.resolve().anchor) and is_file(name)}
    return near | absolute


is_file = os.path.isfile  # since Path.is_file raises on a name that is too long


def _entries(folder: Path) -> tuple[list[str], dict[str, list[str]]]:
    """Its files, and its folders by their folded names."""
    _folder, folders, files = next(os.walk(folder), ("", [], []))
    by_name = defaultdict(list)
    for name in ("..", *folders):
        by_name[fold(name)].append(name)
    return files, by_name


def _base_name(name: str) -> str:
    return fold(name.replace("\\", "/").rpartition("/")[2])


def _spelling(name: str) -> Parts:
    return parts_of(unicodedata.normalize("NFC", name).casefold())


@lru_cache(maxsize=1024)
def _endings(name: str) -> list[Parts]:
    """Folded, and the longest first."""
    parts = (_TOP, *map(fold, parts_of(name)))
    return [parts[start:] for start in range(len(parts))]


def _by_ending(names: Iterable[str]) -> dict[Parts, set[Parts]]:
    spellings = defaultdict(set)
    for name in names:
        for ending in _endings(name):
            spellings[ending].add(_spelling(name))
    return spellings


def _one_ends_the_other(first: str, second: str) -> bool:
    return _endings(first)[1] in _endings(second) or _endings(second)[1] in _endings(first)
