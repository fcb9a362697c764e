"""The languages that descriptions can be mined in."""

import tomllib
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path


@dataclass(frozen=True, eq=False)
class Language:
    code: str
    name: str  # in the language itself
    function_words: frozenset[str]
    lemmas: dict[str, str]
    modifiers_come_first: bool = False


@cache
def languages() -> dict[str, Language]:
    entries = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {
        code: Language(code, **entry | {"function_words": frozenset(entry["function_words"].split())})
        for code, entry in entries.items()
    }


@lru_cache(maxsize=200_000)
def lemma_of(word: str, language: Language) -> str:
    """A function word is its own lemma, and the lemma of no other word."""
    from simplemma import lemmatize

    lemma = word.lower()
    # Twice, since the dictionary takes "paintings" to "painting", but "painting" to "paint".
    for _step in range(2):
        if lemma in language.function_words or lemma in language.lemmas:
            break
        shorter = lemmatize(lemma, language.code).lower()
        if shorter.isalpha() and shorter not in language.function_words:
            lemma = shorter
    return language.lemmas.get(lemma, lemma)
