"""The starter vocabulary, which gives a collection without tags something to be tagged with."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ml.engines import Subject

_ENTRY = re.compile(r"(?P<label>[^()>]+?)(?: *\((?P<synonyms>[^()>]+)\))?(?: *>(?P<broader>[^()>]+))?")


@dataclass(frozen=True)
class Entry:
    subject: Subject
    facet: str
    broader: tuple[str, ...]  # labels of the subjects that this one implies: a dog is an animal


@cache
def starter_entries() -> tuple[Entry, ...]:
    files = sorted(Path(__file__).parent.glob("subjects_*.txt"))
    return tuple(entry for file in files for entry in parse_entries(file.read_text(encoding="utf-8")))


@cache
def starter_subjects() -> tuple[Subject, ...]:
    return tuple(entry.subject for entry in starter_entries())


def parse_entries(text: str) -> list[Entry]:
    entries = []
    facet = ""
    for line in map(str.strip, text.splitlines()):
        if not line or line.startswith("#"):
            continue
        if line.startswith("["):
            facet = line.strip("[]")
        elif match := _ENTRY.fullmatch(line):
            subject = Subject(match["label"], _listed(match["synonyms"]))
            entries.append(Entry(subject, facet, _listed(match["broader"])))
        else:
            raise ValueError(f'"{line}" is not of the form "label (synonyms) > broader subjects".')
    return entries


def _listed(names: str | None) -> tuple[str, ...]:
    return tuple(name.strip() for name in names.split(",")) if names else ()
