"""English synonyms from a WordNet database that is already on this machine. Nothing is downloaded."""

import os
import zipfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

# For each part of speech, the regular endings and what replaces them in the base form, after WordNet's `morphy`.
_ENDINGS = {
    "noun": {"s": [""], "ses": ["s"], "xes": ["x"], "zes": ["z"], "ches": ["ch"], "shes": ["sh"], "men": ["man"]}
    | {"ies": ["y"]},
    "verb": {"s": [""], "ies": ["y"], "es": ["e", ""], "ed": ["e", ""], "ing": ["e", ""]},
    "adj": {"er": ["", "e"], "est": ["", "e"]},
    "adv": {},
}
_SHORTEST_INFLECTED = 3  # "as" is no plural of "a"


@dataclass(frozen=True)
class WordNet:
    # Both by part of speech and then by word, with the rest of the word's line in the database.
    index: dict[str, dict[str, str]]
    irregular: dict[str, dict[str, str]]

    def senses(self, word: str) -> frozenset[tuple[str, str]]:
        """Two words are synonyms if they share a sense."""
        return frozenset(
            (part, offset)
            for part, lines in self.index.items()
            for base in self._base_forms(word, part)
            if base in lines
            for offset in _offsets(lines[base])
        )

    def _base_forms(self, word: str, part: str) -> list[str]:
        if word in self.irregular[part] or len(word) < _SHORTEST_INFLECTED:
            return [word, *self.irregular[part].get(word, "").split()]
        endings = (ending for ending in _ENDINGS[part] if word.endswith(ending))
        return [word, *(word.removesuffix(ending) + base for ending in endings for base in _ENDINGS[part][ending])]


def installed_wordnet() -> WordNet | None:
    """From the folder in WordNet's own variable WNSEARCHDIR if that is set, or else from Debian's package or NLTK's."""
    nltk_data = Path(os.environ.get("NLTK_DATA") or Path.home() / "nltk_data") / "corpora"
    usual = [Path("/usr/share/wordnet"), nltk_data / "wordnet", nltk_data / "wordnet.zip"]
    places = [Path(named)] if (named := os.environ.get("WNSEARCHDIR")) else usual
    return next(
        (_read(place) for place in places if (place / "index.noun").is_file() or zipfile.is_zipfile(place)), None
    )


@cache
def _read(place: Path) -> WordNet:
    folder = place if place.is_dir() else zipfile.Path(place, "wordnet/")

    def lines(name: str) -> dict[str, str]:
        text = (folder / name).read_text(encoding="utf-8")
        return dict(line.partition(" ")[::2] for line in text.splitlines() if not line.startswith(" "))  # the licence

    return WordNet(
        {part: lines(f"index.{part}") for part in _ENDINGS}, {part: lines(f"{part}.exc") for part in _ENDINGS}
    )


def _offsets(line: str) -> list[str]:
    """An index line gives the number of senses second, and ends with as many offsets."""
    fields = line.split()
    return fields[-int(fields[1]) :]
