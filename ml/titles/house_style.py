"""How a collection writes its titles: language, capitals, accents and hyphens."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import regex

from ml.text import fold
from ml.titles.language import ANY_FUNCTION_WORD, ENGLISH, FUNCTION_WORDS, WORD, dictionary, language_of, tokens
from ml.titles.lexicon import read_lexicon, read_repertoire

_NUMERAL = regex.compile(r"(?=..)x{0,3}(?:ix|iv|v?i{0,3})")
_PIECES = regex.compile(f"({WORD.pattern})")
_JOINTS = ("-", "'", "’")
_ELIDED = ("l", "d", "dell")
_PARTICLES = frozenset(["de", "du", "des", "la", "le", "les", "di", "del", "della", "da", "van", "von", "der", "sur"])


@dataclass(frozen=True)
class HouseStyle:
    """Holds only what JSON can: store `asdict(style)`, and restore it with `HouseStyle(**stored)`."""

    language: str = ENGLISH
    title_case: bool = True  # "Woman with a Fan", not "Mulher com leque"
    spellings: dict[str, str] = field(default_factory=dict)  # "cafe": "café", "lisboa": "Lisboa"
    joints: dict[str, str] = field(default_factory=dict)  # "self portrait": "-"

    @classmethod
    def learn(cls, titles: Sequence[str]) -> "HouseStyle":
        language = language_of(titles)
        # A title all in one case came from a file name or an old database, and shows nothing of the style.
        careful = [unicodedata.normalize("NFKC", title) for title in titles if not (title.islower() or title.isupper())]
        title_case = language == ENGLISH
        if capitals := [word[0].isupper() for word in _inner_words(careful) if _is_ordinary(word, language)]:
            title_case = sum(capitals) + 5 * title_case > (len(capitals) + 5) * (0.5 if title_case else 0.8)
        if language == ENGLISH and title_case:
            careful += [entry.title for entry in (*read_lexicon(), *read_repertoire())]
        return cls(language, title_case, _spellings(careful, language, title_case), _joints(careful))

    def dress(self, title: str) -> str:
        """Makes "The Artist's Café" of "the artist s cafe". Punctuation that is there already stays."""
        is_careful = not (title.islower() or title.isupper())
        pieces = _PIECES.split(" ".join(unicodedata.normalize("NFKC", title).replace("_", " ").split()))
        previous = ""
        for position in range(1, len(pieces), 2):
            given, word = pieces[position], pieces[position].lower()
            if pieces[position - 1] == " ":
                pieces[position - 1] = self._joint(previous, word)
            gap = pieces[position - 1]
            spelt = self.spellings.get(word, word)
            if is_careful and (
                given[1:] != word[1:] or word in _PARTICLES or not (self.title_case or word in self.spellings)
            ):
                spelt = given  # "McSorley", or a name that only the writer knows
            if word in ("s", "t") and gap in ("'", "’"):
                spelt = word
            elif _NUMERAL.fullmatch(word):
                spelt = word.upper()
            elif not previous or any(mark in gap for mark in ":.(") or self._takes_capital(word):
                spelt = spelt[0].upper() + spelt[1:]
            pieces[position], previous = spelt, word
        return "".join(pieces)

    def is_name(self, word: str) -> bool:
        """Whether a word, in lower case, may be the name of a person or a place. In doubt, it is."""
        if fold(word) in FUNCTION_WORDS.get(self.language, ()):
            return False
        known = dictionary(self.language)
        if self.language == "de":  # every noun has a capital
            return word not in known and word.title() not in known
        if not self.title_case and word in self.spellings:
            return not self.spellings[word].islower()
        return not known.get(word, "").islower() or word.title() in known

    def _takes_capital(self, word: str) -> bool:
        small = FUNCTION_WORDS.get(self.language, ANY_FUNCTION_WORD) - {"his", "her", "its", "their"}
        return self.title_case and not (fold(word) in small or word in _PARTICLES or word in _ELIDED)

    def _joint(self, previous: str, word: str) -> str:
        if (word == "s" and self.language == ENGLISH) or (previous in _ELIDED and fold(word)[:1] in "aeiouh"):
            return "'"
        return self.joints.get(f"{previous} {word}", " ")


def _inner_words(titles: Iterable[str]) -> list[str]:
    """The words whose case is not owed to their place."""
    return [
        word for title in titles for clause in regex.split(r"[.:(\"«“]", title) for word in WORD.findall(clause)[1:]
    ]


def _is_ordinary(word: str, language: str) -> bool:
    known = dictionary(language)
    return len(word) > 3 and known.get(word.lower(), "").islower() and word.title() not in known


def _spellings(careful: Sequence[str], language: str, title_case: bool) -> dict[str, str]:
    spellings: dict[str, str] = {}
    if not title_case:
        for word, _count in Counter(_inner_words(careful)).most_common():
            spellings.setdefault(word.lower(), word)
    written = Counter(word for title in careful for word in tokens(title))
    for word, count in written.most_common():
        bare = fold(word)
        # In English a bare spelling is a slip, unless it is the commoner. Portuguese has both "esta" and "está".
        is_other_word = written[bare] > (count if language == ENGLISH else 0) or bare in ANY_FUNCTION_WORD
        is_foreign = count == 1 and bare in dictionary(language) and word not in dictionary(language)  # "idéal"
        if bare != word and bare.isascii() and not (is_other_word or is_foreign):
            spellings.setdefault(bare, spellings.get(word, word))
    return spellings


def _joints(careful: Sequence[str]) -> dict[str, str]:
    seen: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for title in careful:
        for first, second in pairwise(WORD.finditer(title)):
            seen[f"{first[0]} {second[0]}".lower()][title[first.end() : second.start()]] += 1
    commonest = {pair: gaps.most_common(1)[0][0] for pair, gaps in seen.items()}
    return {pair: gap for pair, gap in commonest.items() if gap in _JOINTS}
