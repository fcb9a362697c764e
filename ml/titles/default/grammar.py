"""Where titles can be cut, and which pieces can be joined into new ones."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import regex

from ml.text import fold, words
from ml.titles.default.ngrams import Phrase
from ml.titles.house_style import HouseStyle
from ml.titles.language import FUNCTION_WORDS, tokens

LONGEST = 10
LONGEST_TAIL = 4

_CLAUSES = regex.compile(r"[,:;()\[\]]|(?<=\w{3})\.\s|\s[-–—]\s")
_ARTICLES = frozenset(words("a an the o os um uma el la los las un una le les une il der das ein eine het een"))
# What follows these belongs to what precedes them: "The Adoration" takes "of the Magi" and nothing else.
_BINDING = frozenset(words("of and or to for from as de do da dos das del della di du des van von e y et und и"))


class Grammar:
    """Learnt from where the known titles begin, end and are jointed."""

    def __init__(self, phrases: Sequence[Phrase], style: HouseStyle) -> None:
        self._function_words = FUNCTION_WORDS.get(style.language, frozenset())
        self._firsts = {word for phrase in phrases for word in [*self._without_article(phrase)][:1]}
        lasts = Counter(phrase[-1] for phrase in phrases if phrase)
        uses = Counter(word for phrase in phrases for word in phrase)
        self._lasts = {word for word, count in lasts.items() if count >= uses[word] / 8}
        self._heads: defaultdict[Phrase, set[str]] = defaultdict(set)
        self._joints: Counter[Phrase] = Counter()
        for phrase in phrases:
            for cut in self._cuts(phrase):
                self._heads[phrase[cut:]].add(phrase[cut - 1])
                self._joints[phrase[cut - 1 : cut + 1]] += 1

    def is_function(self, word: str) -> bool:
        return fold(word) in self._function_words

    def parts(self, title: str) -> Iterator[Phrase]:
        """Of "View of the Mill at Dusk": "view of the mill", "the mill at dusk", "mill", "dusk" and more."""
        for clause in _CLAUSES.split(title):
            phrase = tuple(tokens(clause))
            cuts = self._cuts(phrase)
            ends = [cut for cut in cuts if fold(phrase[cut]) != "of" and phrase[cut - 1] in self._lasts]
            for start in [0, *(cut + 1 for cut in cuts if phrase[cut] not in _ARTICLES)]:
                for end in [*ends, len(phrase)]:
                    part = phrase[start:end]
                    bare = self._without_article(part)
                    # Only after "of" does a long run of words still hang together.
                    is_sound = start == 0 or len(bare) <= 2 or phrase[start - 1] == "of"
                    if bare and is_sound and bare[0] in self._firsts and (start == 0 or not self.is_function(bare[0])):
                        yield part
                        if not self.is_function(bare[0]):
                            yield bare

    def head(self, phrase: Phrase) -> Phrase:
        """Without its last tail, if it can spare it."""
        cuts = [cut for cut in self._cuts(phrase) if fold(phrase[cut]) not in _BINDING]
        return phrase[: cuts[-1]] if cuts and phrase[cuts[-1] - 1] in self._lasts else phrase

    def tails(self, phrase: Phrase) -> list[Phrase]:
        cuts = [cut for cut in self._cuts(phrase) if phrase[cut] not in _ARTICLES]
        return [phrase[cut:] for cut in cuts if len(phrase) - cut <= LONGEST_TAIL]

    def joins(self, head: Phrase, tail: Phrase) -> bool:
        """A tail goes on the word that it is known to follow, or on any suitable word if it has followed several."""
        followed = self._heads.get(tail, ())
        if tail[0] in head or len(head) + len(tail) > LONGEST:
            return False
        return head[-1] in followed or (
            len(followed) >= FREE and fold(tail[0]) not in _BINDING and self._joints[head[-1], tail[0]] >= JOINTS
        )

    def _cuts(self, phrase: Phrase) -> list[int]:
        is_function = [self.is_function(word) for word in phrase]
        return [cut for cut in range(1, len(phrase) - 1) if is_function[cut] and not is_function[cut - 1]]

    def _without_article(self, phrase: Phrase) -> Phrase:
        return phrase[1:] if phrase and phrase[0] in _ARTICLES and self.is_function(phrase[0]) else phrase


FREE = 2
JOINTS = 1
