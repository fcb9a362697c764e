"""Keeps one sitter's name off another's portrait. Saints, myths and other shared subjects may be named."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np
import regex

from ml.engines import Work
from ml.text import fold, words
from ml.titles.house_style import HouseStyle
from ml.titles.language import ANY_FUNCTION_WORD, ENGLISH, SAINT, tokens
from ml.titles.lexicon import read_lexicon
from ml.titles.starter import StarterTitles, standardised

PEOPLE_TOPICS = ("portrait", "head", "woman", "man", "nude", "figure", "home", "leisure", "ukiyo-e")
STORY_TOPICS = ("virgin", "christ", "saints", "old-testament", "myth", "history")
VOTE_TEMPERATURE = 0.5
PEOPLE_SHARE = 0.15  # low, since a name wrongly withheld costs little

_PORTRAIT = regex.compile(r"portr[aei]+t|retrato|ritratto|bildnis|портрет|肖像|像$|초상")
_HONORIFICS = frozenset(
    words(
        """mr mrs ms miss dr sir lord master madame madam mme mademoiselle mlle monsieur herr señor señora don doña dona
        signor signora senhor senhora dom count countess comte comtesse duke duchess earl baron baroness marquis
        marquise marchesa viscount viscountess infanta infante archduke tsar emperor empress president colonel
        captain admiral reverend rev professor граф графиня князь княгиня княжна"""
    )
)
# These name somebody only when a name follows: "Lady Hamilton", but "Lady with a Fan".
_RANKS = frozenset(words("lady king queen prince princess pope cardinal general major doctor frau"))
# And so does a realm: "Prince of Orange".
_REALM = regex.compile(rf"\b(?:{'|'.join(sorted(_RANKS))}) of (?!(?:an?|the|heaven|peace|angels)\b)")
_KIN = regex.compile(
    r"(?:\b(?:artist|painter)s?| s) (?:wife|husband|mother|father|son|daughter|sister|brother"
    r"|famil|parent|children|niece)"
    r"|\b(?:of|my|his) (?:the artist|wife|mother|father|sister|brother)\b(?<!portrait of the artist)|\bmy "
)
# The saints' and heroes' names that sitters bear too.
_GIVEN_NAMES = frozenset(
    words(
        """john mary peter paul james andrew matthew mark luke anthony augustine nicholas dominic lawrence stephen
        christopher barbara cecilia lucy agnes margaret ursula catherine anne martha joseph francis thomas martin
        michael gabriel david daniel jacob isaac abraham rebecca esther susanna tobias adam joan jerome sebastian
        george juliet diana flora daphne paris padua egypt jerusalem guadalupe troy anna maria marie johann hans otto"""
    )
)
_SACRED = frozenset(words("cristo jesus virgem virgen vierge vergine христос христа богоматерь мадонна венера"))


class PeopleDetector:
    """Tells, with no training, the pictures in which a name would be taken for a sitter's."""

    def __init__(self, starter: StarterTitles) -> None:
        self._titles = starter.vectors
        self._is_people = np.array([entry.topic in PEOPLE_TOPICS for entry in read_lexicon()])

    def shows_people(self, works: Sequence[Work]) -> list[bool]:
        matches = standardised(np.stack([work.vector for work in works]) @ self._titles.T)
        votes = np.exp((matches - matches.max(axis=1, keepdims=True)) / VOTE_TEMPERATURE)
        return (votes[:, self._is_people].sum(axis=1) > PEOPLE_SHARE * votes.sum(axis=1)).tolist()


def names_sitter(title: str, style: HouseStyle, *, shows_people: bool = True) -> bool:
    """Whether the title would say who sat for the picture. Where no people are shown, a bare name is a place's."""
    found = words(title)
    text = " ".join(found)
    if text in _starter_titles():
        return False
    names = [fold(word) for word in tokens(title) if _is_name(word, style)]
    if _KIN.search(text) or _REALM.search(text) or _HONORIFICS.intersection(found):
        return True
    for word, following in pairwise(found):
        if word in _RANKS and following not in ANY_FUNCTION_WORD and following not in _starter_words(stories=False):
            return True
    if _PORTRAIT.search(text) or _RANKS.intersection(found):
        return bool(names) or bool(regex.search(r"portrait of (?!(?:an?|the|two|three|young|old|\w*m[ae]n)\b)", text))
    has_full_name = any(word in _GIVEN_NAMES and following in names for word, following in pairwise(found))
    return (shows_people or has_full_name) and bool(names) and not _is_shared_subject(found, names)


def _is_name(word: str, style: HouseStyle) -> bool:
    if style.language == ENGLISH and (word == "s" or fold(word) in _starter_words(stories=False)):
        return False
    is_initial = len(word) == 1 and fold(word) not in ANY_FUNCTION_WORD and word.upper() != word
    return is_initial or word in _GIVEN_NAMES or style.is_name(word)


def _is_shared_subject(found: list[str], names: list[str]) -> bool:
    saints = {name for word, name in pairwise(found) if word in SAINT}
    legendary = _starter_words(stories=True) | _SACRED | SAINT | saints
    proof = legendary - _starter_words(stories=False) - _GIVEN_NAMES
    # "Yves Saint Laurent" fails the first test, and "Catherine the Great" the second.
    return legendary.issuperset(names) and bool(saints or proof.intersection(names))


@cache
def _starter_titles() -> frozenset[str]:
    return frozenset(" ".join(words(entry.title)) for entry in read_lexicon())


@cache
def _starter_words(*, stories: bool) -> frozenset[str]:
    entries = [entry for entry in read_lexicon() if (entry.topic in STORY_TOPICS) == stories]
    return frozenset(word for entry in entries for word in words(entry.title))
