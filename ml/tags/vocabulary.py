"""The starter vocabulary, which gives a collection without tags something to be tagged with."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from ml.engines import Subject
from ml.text import label_key

_FACET = re.compile(r"\[(?P<name>[^:]+): *(?P<quota>\d+)(?P<inferred>, *inferred)?\]")
_ENTRY = re.compile(r"(?P<label>[^][()>]+?)(?: *\((?P<synonyms>[^()>]+)\))?(?: *>(?P<broader>[^()>]+))?")


@dataclass(frozen=True)
class Facet:
    name: str
    quota: int  # how many of its subjects one painting is offered
    inferred: bool  # interpreted rather than seen, and so easier to get wrong


@dataclass(frozen=True)
class Entry:
    subject: Subject
    facet: Facet
    broader: tuple[str, ...]  # labels of the subjects that this one implies: a dog is an animal


@cache
def starter_entries() -> tuple[Entry, ...]:
    files = sorted(Path(__file__).parent.glob("subjects_*.txt"))
    return tuple(entry for file in files for entry in parse_entries(file.read_text(encoding="utf-8")))


@cache
def starter_subjects() -> tuple[Subject, ...]:
    return tuple(entry.subject for entry in starter_entries())


def plural(key: str) -> str:
    return re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(ss|sh|ch|x)$", r"\1e", key)) + "s"


def possible_singulars(key: str) -> set[str]:
    """Includes every key whose `plural` this is."""
    return {key.removesuffix(ending) + stem for ending, stem in (("s", ""), ("es", ""), ("ies", "y"))}


@lru_cache(maxsize=2**13)  # the same few thousand come with every painting
def name_forms(subject: Subject) -> frozenset[str]:
    """Two subjects that share one of these are offered as the same: "war", "Wars" and a starter synonym of it."""
    forms = _own_forms(subject)
    return frozenset(forms).union(*(_starter_forms().get(form, ()) for form in forms))


def _own_forms(subject: Subject) -> set[str]:
    keys = {label_key(name) for name in (subject.label, *subject.synonyms)}
    return keys | set(map(plural, keys))


@cache
def _starter_forms() -> dict[str, set[str]]:
    return {form: forms for forms in map(_own_forms, starter_subjects()) for form in forms}


def parse_entries(text: str) -> list[Entry]:
    entries = []
    facet = None
    for line in map(str.strip, text.splitlines()):
        if not line or line.startswith("#"):
            continue
        if match := _FACET.fullmatch(line):
            facet = Facet(match["name"], int(match["quota"]), bool(match["inferred"]))
        elif facet and (match := _ENTRY.fullmatch(line)):
            subject = Subject(match["label"], _listed(match["synonyms"]))
            entries.append(Entry(subject, facet, _listed(match["broader"])))
        else:
            raise ValueError(f'"{line}" is neither "[facet: quota]" nor, under one, "label (synonyms) > implied".')
    return entries


def _listed(names: str | None) -> tuple[str, ...]:
    return tuple(name.strip() for name in names.split(",")) if names else ()
