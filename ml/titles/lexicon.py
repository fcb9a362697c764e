"""The starter lexicon: titles to suggest before a collection has any of its own.

Each TOML file in `starter_lexicon/` holds one table per topic, and each table lists titles by kind:

    [still-life]
    general = ["Still Life"]
    specific = ["Still Life with {Pears|a Jug}", "{Basket|Bowl} of Fruit"]

Braces hold alternatives, so the last line makes four titles. `Kind` says which list a title belongs in.
"""

import itertools
import re
import tomllib
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from ml.text import fold

LEXICON_FOLDER = Path(__file__).with_name("starter_lexicon")

_ALTERNATIVES = re.compile(r"\{([^{}]*)\}")


class Kind(StrEnum):
    GENERAL = "general"  # true of a whole genre: "Landscape"
    COMMON = "common"  # the usual name of a frequent subject: "The Annunciation"
    SPECIFIC = "specific"  # a rarer subject, or a detail that can be seen: "Woman with a Fan"
    SPECULATIVE = "speculative"  # a mood, place or claim that a picture cannot prove; never suggested first


@dataclass(frozen=True)
class Entry:
    title: str
    topic: str
    kind: Kind


def read_lexicon(folder: Path = LEXICON_FOLDER) -> list[Entry]:
    """Every title once, in a fixed order. Of two that differ only in case or accents, the first is kept."""
    entries: dict[str, Entry] = {}
    for path in sorted(folder.glob("*.toml")):
        try:
            for entry in _read_file(path):
                entries.setdefault(fold(entry.title), entry)
        except ValueError as error:
            raise ValueError(f"The lexicon file {path} has a mistake: {error}") from error
    return list(entries.values())


def expand(pattern: str) -> list[str]:
    """Every title that a pattern stands for: "{Red|Blue} Square" is "Red Square" and "Blue Square"."""
    choices = [
        part.split("|") if position % 2 else [part]
        for position, part in enumerate(_ALTERNATIVES.split(pattern))
    ]
    titles = [" ".join("".join(parts).split()) for parts in itertools.product(*choices)]
    if any(not title or set(title) & set("{|}") for title in titles):
        raise ValueError(f'"{pattern}" is empty, or has a stray brace or bar.')
    return titles


def _read_file(path: Path) -> list[Entry]:
    entries = []
    for topic, lists in tomllib.loads(path.read_text(encoding="utf-8-sig")).items():
        if not isinstance(lists, dict):
            raise ValueError(f'"{topic}" must come under a [topic] heading.')
        for kind, patterns in lists.items():
            if not (isinstance(patterns, list) and all(isinstance(pattern, str) for pattern in patterns)):
                raise ValueError(f'"{kind}" in [{topic}] must be a list of quoted titles.')
            entries += [Entry(title, topic, Kind(kind)) for pattern in patterns for title in expand(pattern)]
    return entries
