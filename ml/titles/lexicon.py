"""The starter lexicon: titles to suggest before a collection has any of its own.

Each TOML file in `starter_lexicon/` holds one table per topic, and each table lists titles by kind:

    [still-life]
    general = ["Still Life"]
    specific = ["Still Life with {Pears|a Jug}", "{Basket|Bowl} of Fruit"]

Braces hold alternatives, so the last line makes four titles. `Kind` says which list a title belongs in.
A topic groups titles that could suit the same picture; a work's suggestions lean towards one topic.
"""

import itertools
import re
import tomllib
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from ml.text import fold, words

LEXICON_FOLDER = Path(__file__).with_name("starter_lexicon")
REPERTOIRE_FOLDER = Path(__file__).with_name("repertoire")

_ALTERNATIVES = re.compile(r"\{([^{}]*)\}")

# Words that add nothing to what a title says is in the picture.
_FILLERS = frozenset(
    words(
        "a an the and at by in of on with from to for over under among before after his her s "
        "young little two three four scene view study dress"
    )
)
# Each line's words count as its first.
_SYNONYMS = {
    synonym: group[0]
    for group in map(
        words,
        [
            "woman women lady ladies noblewoman female girl",
            "man men gentleman nobleman male",
            "child children baby",
            "madonna virgin",
            "portrait head bust",
            "flower bouquet bloom blossom flowering floral",
            "forest wood wooded grove",
            "sea seascape",
            "coast coastal shore seashore",
            "harbor port",
            "boat sailboat ship",
            "river riverbank",
            "town city cityscape",
            "road path",
            "cow cattle",
            "rock rocky",
            "snow snowy",
            "storm stormy",
            "moon moonlight moonlit",
            "evening dusk twilight",
            "dance dancer dancing ballerina",
            "bath bather bathing",
            "crucifixion crucifix",
            "abstract abstraction composition",
        ],
    )
    for synonym in group
}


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


def read_repertoire() -> list[Entry]:
    """More titles in the same format, for trained engines. The starter does without, to start sooner."""
    starter = {fold(entry.title) for entry in read_lexicon()}
    return [entry for entry in read_lexicon(REPERTOIRE_FOLDER) if fold(entry.title) not in starter]


def expand(pattern: str) -> list[str]:
    """Every title that a pattern stands for: "{Red|Blue} Square" is "Red Square" and "Blue Square"."""
    choices = [
        part.split("|") if position % 2 else [part] for position, part in enumerate(_ALTERNATIVES.split(pattern))
    ]
    titles = [" ".join("".join(parts).split()) for parts in itertools.product(*choices)]
    if any(not title or set(title) & set("{|}") for title in titles):
        raise ValueError(f'"{pattern}" is empty, or has a stray brace or bar.')
    return titles


def ideas(title: str) -> frozenset[str]:
    """What a title speaks of: the same for "Portrait of a Young Lady" and "Head of a Woman"."""
    telling = [word for word in words(title) if word not in _FILLERS]
    singular = (word if word in _SYNONYMS else word.removesuffix("s") for word in telling)
    return frozenset(_SYNONYMS.get(word, word) for word in singular) or frozenset([fold(title)])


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
