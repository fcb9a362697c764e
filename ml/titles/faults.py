"""Titles that no curator would write, and lists that say one thing twice."""

from collections.abc import Iterable
from itertools import pairwise

import regex

from ml.engines import TITLES_PER_WORK, ScoredTitle
from ml.text import words
from ml.titles.cleaning import is_placeholder, without_serial
from ml.titles.language import ANY_FUNCTION_WORD, SAINT
from ml.titles.lexicon import ideas

_ARTICLES = ("a", "an", "the")
_NEVER_FIRST = ("and", "or", "of", "with", "s")
_FAIR_ENDING = regex.compile(r" (?:i|from (?:behind|above|below))$")
_DEBRIS = regex.compile(
    r"\ufffd|\w\?\w|\p{Latin}\p{Cyrillic}|\p{Cyrillic}\p{Latin}|<\w+>|\.(?:jpe?g|png)\b|[,:;(-]$|\([^)]*$|\buntitled\b",
    regex.IGNORECASE,
)


def is_malformed(title: str) -> bool:
    """True of a placeholder, a serial number, a dangling "of the", a repeated noun and the debris of a bad export."""
    found = words(title)
    if is_placeholder(title) or without_serial(title) != " ".join(title.split()) or _DEBRIS.search(title):
        return True
    telling = [word.removesuffix("s") for word in found if word not in ANY_FUNCTION_WORD and word not in SAINT]
    telling = [word for word in telling if len(word) > 2]
    return (
        (found[-1] in ANY_FUNCTION_WORD and not _FAIR_ENDING.search(" ".join(found)))
        or found[0] in _NEVER_FIRST
        or any(
            first == second or (first in _ARTICLES and second in (*_ARTICLES, *_NEVER_FIRST))
            for first, second in pairwise(found)
        )
        or len(set(telling)) < len(telling)
    )


def different_ideas(ranked: Iterable[ScoredTitle], count: int = TITLES_PER_WORK) -> list[ScoredTitle]:
    """The best titles that are no rewording of a better one, best first. It reads no further than it must.

    A title that only adds a word to another, or drops one, is taken when nothing fresher is left.
    """
    chosen: dict[frozenset[str], ScoredTitle] = {}
    close: dict[frozenset[str], ScoredTitle] = {}
    for title in ranked:
        idea = ideas(title.text) - ANY_FUNCTION_WORD or ideas(title.text)
        if any(len(idea & other) >= 0.6 * len(idea | other) for other in chosen):
            if idea not in chosen:
                close.setdefault(idea, title)
        else:
            chosen[idea] = title
            if len(chosen) == count:
                break
    return sorted([*chosen.values(), *close.values()][:count], key=lambda title: -title.score)
