"""Where titles can be cut, and which pieces can be joined into new ones."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

import regex

from ml.text import fold, words
from ml.titles.default.ngrams import Phrase
from ml.titles.house_style import HouseStyle
from ml.titles.language import FUNCTION_WORDS, tokens
from ml.titles.lexicon import ideas
from ml.titles.sitters import names_sitter

LONGEST = 10
LONGEST_TAIL = 4

_CLAUSES = regex.compile(r"[,:;()\[\]]|(?<=\w{3})\.\s|\s[-–—]\s")
_ARTICLES = frozenset(words("a an the o os um uma el la los las un una le les une il der das ein eine het een"))
_AND = frozenset(words("and e y et und en och и"))
_PAIRING = frozenset(["sts", "saints", "between"])  # these need what follows the next "and"
# What follows these belongs to what precedes them: "The Adoration" takes "of the Magi" and nothing else.
_BINDING = frozenset(words("of or to for from as de do da dos das del della di du des van von"))


class Grammar:
    """Learnt from where the known titles begin, end and are jointed."""

    def __init__(self, phrases: Sequence[Phrase], style: HouseStyle) -> None:
        uses = Counter(word for phrase in phrases for word in phrase)
        listed = FUNCTION_WORDS.get(style.language, frozenset())
        self.function_words = {word for word in uses if fold(word) in listed}
        self.is_name = cache(lambda word: word not in self.function_words and names_sitter(word, style))
        self._firsts = {phrase[:length] for phrase in phrases for length in (1, 2)}
        self._firsts |= {self._without_article(phrase)[:1] for phrase in phrases}
        lasts = Counter(phrase[-1] for phrase in phrases if phrase)
        self._lasts = {word for word, count in lasts.items() if count >= uses[word] / 8}
        self._sense = cache(ideas)  # so that what follows "woman" may follow "lady"
        self._followed: defaultdict[Phrase, set[frozenset[str]]] = defaultdict(set)
        for phrase in phrases:
            for cut in self._cuts(phrase):
                self._followed[phrase[cut:]].add(self._sense(phrase[cut - 1]))
        self.tails, self.without_tail = cache(self._tails), cache(self._without_tail)
        self._senses = cache(self._senses_of)

    def parts(self, title: str) -> Iterator[Phrase]:
        """Of "View of the Mill at Dusk": "view of the mill", "the mill at dusk", "mill", "dusk" and more."""
        for clause in _CLAUSES.split(title):
            phrase = tuple(tokens(clause))
            cuts = self._cuts(phrase)
            ends = [cut for cut in cuts if phrase[cut] not in _BINDING and phrase[cut - 1] in self._lasts]
            if _PAIRING.intersection(phrase):
                ends = [end for end in ends if phrase[end] not in _AND]
            for start in [0, *(cut + 1 for cut in cuts if phrase[cut] not in _ARTICLES)]:
                for end in [*ends, len(phrase)]:
                    part = phrase[start:end]
                    bare = self._without_article(part)
                    # Only after "of" does a long run of words still hang together.
                    if start and (len(bare) > 2 and phrase[start - 1] != "of"):
                        continue
                    if bare and bare[:1] in self._firsts and bare[0] not in self.function_words:
                        yield bare
                    if part != bare and part[:2] in self._firsts:
                        yield part

    def joined(self, heads: Sequence[Phrase], tails: Sequence[Phrase]) -> Iterator[Phrase]:
        """Puts a tail only after a word that it is known to follow: "portrait of a woman", "woman with a fan"."""
        endings = [(tail, self._followed[tail], tail[0] in _AND, self._senses(tail)) for tail in tails]
        for head in heads:
            last, senses = self._sense(head[-1]), self._senses(head)
            has_tail = self.without_tail(head) != head
            for tail, follows, is_addition, adds in endings:
                # "Still life with pears" takes "and grapes", but no second place or time.
                fits = last in follows and has_tail == is_addition and tail[0] not in head
                if fits and len(head) + len(tail) <= LONGEST and senses.isdisjoint(adds):
                    yield head + tail

    def _without_tail(self, phrase: Phrase) -> Phrase:
        cuts = [cut for cut in self._cuts(phrase) if phrase[cut] not in _BINDING and phrase[cut] not in _AND]
        return phrase[: cuts[0]] if cuts else phrase

    def _tails(self, phrase: Phrase) -> list[Phrase]:
        tails = [phrase[cut:] for cut in self._cuts(phrase) if len(phrase) - cut <= LONGEST_TAIL]
        return [
            tail
            for tail in tails
            if not (tail[0] in _ARTICLES | _BINDING or any(map(self.is_name, tail)) or self._lacks_article(tail))
        ]

    def _lacks_article(self, tail: Phrase) -> bool:
        """As "in forest" does, where more titles have "in the forest"."""
        fuller = (self._followed.get((tail[0], article, *tail[1:]), ()) for article in _ARTICLES)
        return max(map(len, fuller)) > len(self._followed[tail])

    def _senses_of(self, phrase: Phrase) -> set[frozenset[str]]:
        return {self._sense(word) for word in phrase if word not in self.function_words}

    def _cuts(self, phrase: Phrase) -> list[int]:
        is_function = [word in self.function_words for word in phrase]
        return [cut for cut in range(1, len(phrase) - 1) if is_function[cut] and not is_function[cut - 1]]

    def _without_article(self, phrase: Phrase) -> Phrase:
        return phrase[1:] if phrase and phrase[0] in _ARTICLES and phrase[0] in self.function_words else phrase
