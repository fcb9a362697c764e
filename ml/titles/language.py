"""The little grammar that titles need, for the languages that most catalogues are kept in."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache

import regex

from ml.text import words

ENGLISH = "en"
UNKNOWN = ""

WORD = regex.compile(r"[\p{L}\p{N}\p{M}]+")

# Articles, prepositions and conjunctions. Those that are English nouns ("die", "den", "door") are left out.
_FUNCTION_WORDS = {
    "en": "a an the and or of with in on at by to from for as into onto upon near over under before after among "
    "between against through across along beside behind above below beneath beyond toward towards without during "
    "amid his her its their",
    "pt": "o a os as um uma e ou de do da dos das em no na nos nas ao aos com sem para por pelo pela sobre sob entre "
    "seu sua",
    "es": "el la los las un una y o de del en al con para por sobre bajo entre ante su sus",
    "fr": "le la les l un une et ou de du des d a au aux en dans sur sous avec par devant chez pres sa ses",
    "it": "il lo la gli le l un una uno e ed di del della dei degli delle dell da dal in nel nella con su sul sulla "
    "al alla tra",
    "de": "der das des dem ein eine einer eines einem und mit im in am an auf bei vor von vom zu zum zur aus unter",
    "nl": "de het een en van in op bij aan voor uit naar onder te",
    "sv": "en ett och med av pa vid fran till",
    "pl": "w we z ze na nad pod przy przed do od i",
    "ru": "в во на с со у и к из за под над перед при по о об от для после",
}
FUNCTION_WORDS = {language: frozenset(words(listed)) for language, listed in _FUNCTION_WORDS.items()}
ANY_FUNCTION_WORD = frozenset[str]().union(*FUNCTION_WORDS.values())

SAINT = frozenset(words("saint saints st sts sainte san santa santo sant são sankt sint heilige św святой святая св"))


def tokens(title: str) -> list[str]:
    """The words in lower case. Unlike `words`, it keeps the accents, which a title must not lose."""
    return WORD.findall(unicodedata.normalize("NFKC", title).lower())


def language_of(titles: Sequence[str]) -> str:
    """The language that most titles are in, by its function words, or failing those by its script."""
    votes: Counter[str] = Counter()
    scripts: Counter[str] = Counter()
    for title in titles:
        found = words(title)
        votes.update({language: len(listed.intersection(found)) for language, listed in FUNCTION_WORDS.items()})
        scripts.update(unicodedata.name(word[0], "?").split()[0] for word in found if word.isalpha())
    script = max(scripts, key=scripts.__getitem__, default="LATIN")
    if script == "CYRILLIC":
        return "ru"
    if script != "LATIN":
        return UNKNOWN
    # A few titles may lack function words altogether, and those of an unlisted language match some by chance.
    english = dictionary(ENGLISH)
    is_english = [word in english or word.title() in english for title in titles for word in tokens(title)]
    if sum(is_english) >= 0.8 * len(is_english):
        return ENGLISH
    language = max(FUNCTION_WORDS, key=votes.__getitem__)
    if votes[language] >= 0.15 * len(titles):
        return language
    return ENGLISH if sum(is_english) >= 0.5 * len(is_english) else UNKNOWN


@cache
def dictionary(language: str) -> Mapping[str, str]:
    """Each form of a word with its lemma. Names have a capital."""
    if language == UNKNOWN:
        return {}
    from simplemma.strategies import DefaultDictionaryFactory

    return DefaultDictionaryFactory().get_dictionary(language)
