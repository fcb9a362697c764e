"""From expected n-grams to titles: of all that may be said, those with the highest expected CIDEr."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ml.engines import ScoredTitle, Work
from ml.titles.default.archive import Archive
from ml.titles.default.clues import Clue, Evidence
from ml.titles.default.grammar import Grammar
from ml.titles.default.ngrams import PHRASES_REMEMBERED, USUAL_LENGTH, Mentions, Phrase, length_factor
from ml.titles.default.phrasebook import Saying
from ml.titles.default.precedents import artist_of
from ml.titles.faults import different_ideas, is_malformed
from ml.titles.house_style import HouseStyle
from ml.titles.language import tokens
from ml.vectors import Vectors, best_first

CANDIDATES = 80
BEST_MATCHES = 30  # witnesses whose titles compete too, since the best candidates are often much alike
HEADS = 10
TAILS = 40

# Factors on a title's merit, which is its expected CIDEr on a scale from 0 to 1.
OTHERS_NAME = 0.5  # it has a name that this artist has never used
FRAGMENT = 0.9  # it is only a part of a known title
NEW_AND_NOT_FIRST = 0.85
SAID_ALREADY = 0.3  # on an n-gram, each time that a better title has it

PLAIN_WORDS = 8  # how much a shared word counts whatever its rarity, as it does in ROUGE
FRESHNESS = 0.01  # added for a first title that no other work gets, since a title should tell works apart
STALE = 3.0  # given to so many works, it has lost two thirds of that
MANNER = 0.6  # the weight of another artist's titles
MANNER_FIRST = 0.15  # less for the first title, since an artist's own odd work looks like another's too
MIDDLING = 0.05  # the merit that scores 0.5


@dataclass(frozen=True)
class Reading:
    """All that has been made out of one picture."""

    work: Work
    case: Evidence
    expected: Vectors  # a weight for each of the case's n-grams
    shows_people: bool


class Writer:
    def __init__(self, archive: Archive, sayings: Sequence[Saying], style: HouseStyle, given: Counter[str]) -> None:
        """`given` counts the catalogued works for which each phrase came first."""
        self.given = given
        self._archive = archive
        self._sayings = sayings
        self._dress = lru_cache(PHRASES_REMEMBERED)(style.dress)
        self._grammar = Grammar(archive.phrases, style)
        self._phrases = [tuple(tokens(saying.text)) for saying in sayings]
        self._numbers = {phrase: number for number, phrase in enumerate(self._phrases)}
        self._wordings = archive.ngrams.vectors(self._phrases)
        self._by_ngram = self._wordings.T.tocsr()
        self._has_name = np.array([saying.has_name for saying in sayings], bool)
        self._factors = np.where([saying.is_whole for saying in sayings], 1, FRAGMENT)
        self._brevity = length_factor([max(len(phrase), USUAL_LENGTH) for phrase in self._phrases])
        self._factors[self._has_name] *= OTHERS_NAME
        self._named_by: defaultdict[str, list[int]] = defaultdict(list)
        self._only_from: defaultdict[int | None, list[int]] = defaultdict(list)
        for number, saying in enumerate(sayings):
            if len(saying.sources) == 1:
                self._only_from[saying.sources[0]].append(number)
            for artist in {archive.precedents.artists[row] for row in saying.sources if saying.has_name} - {""}:
                self._named_by[artist].append(number)

    def titles(self, reading: Reading) -> list[ScoredTitle]:
        return different_ideas(self._title(phrase, merit, reading.case) for phrase, merit in self._ranked(reading))

    def rehearse(self, reading: Reading) -> None:
        """Notes which phrase this picture would be given."""
        for phrase, _merit in self._ranked(reading):
            self.given[" ".join(phrase)] += 1
            break

    def _ranked(self, reading: Reading) -> Iterator[tuple[Phrase, float]]:
        """Each title takes the worth out of its words, so that the next says something else."""
        known, new, wordings = self._candidates(reading)
        phrases = known + new
        is_new = np.arange(len(phrases)) >= len(known)
        extras = FRESHNESS * np.exp([-self.given.get(" ".join(phrase), 0) / STALE for phrase in phrases])
        factors = np.ones(len(phrases))
        worth, manner, merit = np.ones_like(reading.expected), MANNER_FIRST, np.inf
        for _ in phrases:
            merits = factors * (wordings @ (worth * (reading.expected + manner * reading.case.manner)) / 4) + extras
            best = int(merits.argmax())
            extras[best] = -np.inf
            if is_new[best] and is_malformed(" ".join(phrases[best])):
                continue
            merit = min(merit, float(merits[best]))
            yield phrases[best], merit
            worth[wordings[best] > 0] *= SAID_ALREADY
            extras, factors, manner = extras.clip(max=0), np.where(is_new, NEW_AND_NOT_FIRST, 1), MANNER

    def _candidates(self, reading: Reading) -> tuple[list[Phrase], list[Phrase], Vectors]:
        """Known phrases, new ones, and for each its weights on the case's n-grams."""
        case = reading.case
        factors = self._factors.copy()
        factors[self._named_by.get(artist_of(reading.work), [])] /= OTHERS_NAME
        factors[self._only_from.get(case.own, [])] = 0
        if reading.shows_people:
            factors[self._has_name] = 0
        merits = (
            ((reading.expected + MANNER_FIRST * case.manner) @ self._by_ngram[case.ngrams] + 1e-9)
            * self._brevity
            * factors
        )
        best_matches = case.witnesses[best_first(case.clues[:, Clue.MATCH], BEST_MATCHES)].tolist()
        matched = [self._numbers.get(self._archive.phrases[row]) for row in best_matches]
        numbers = dict.fromkeys([*best_first(merits, CANDIDATES).tolist(), *matched])
        known = [number for number in numbers if number is not None and factors[number]]
        new = self._joined([self._phrases[number] for number in known if not self._has_name[number]])
        phrases = [self._phrases[number] for number in known]
        wordings = [
            self._weighed(phrases, Mentions.of(self._wordings, np.array(known, np.intp)), case) * factors[known, None],
            self._weighed(new, self._archive.ngrams.mentions(new), case),
        ]
        return phrases, new, np.concatenate(wordings, dtype=np.float32)

    def _weighed(self, phrases: Sequence[Phrase], mentions: Mentions, case: Evidence) -> Vectors:
        """(phrases, the case's n-grams)"""
        ngrams = self._archive.ngrams
        rows, columns, weights = ngrams.among(mentions, case.ngrams)
        lengths = np.array(list(map(len, phrases)))[rows]
        plain_words = ((ngrams.orders[case.ngrams] == 1) / ngrams.rarities[case.ngrams])[columns]
        weights = weights * length_factor(lengths.clip(USUAL_LENGTH))
        wordings = np.zeros((len(phrases), len(case.ngrams)), np.float32)
        wordings[rows, columns] = weights + PLAIN_WORDS * plain_words / (lengths + 5)
        return wordings

    def _joined(self, phrases: Sequence[Phrase]) -> list[Phrase]:
        """New titles, from the beginning of one good title and the end of another."""
        heads = dict.fromkeys(head for best in phrases[:HEADS] for head in (best, self._grammar.without_tail(best)))
        tails = dict.fromkeys(tail for phrase in phrases for tail in self._grammar.tails(phrase))
        joined = self._grammar.joined([head for head in heads if head in self._numbers], [*tails][:TAILS])
        return [phrase for phrase in dict.fromkeys(joined) if phrase not in self._numbers]

    def _title(self, phrase: Phrase, merit: float, case: Evidence) -> ScoredTitle:
        score = merit / (merit + MIDDLING)
        if phrase not in self._numbers:
            return ScoredTitle(self._dress(" ".join(phrase)), score)
        saying = self._sayings[self._numbers[phrase]]
        return ScoredTitle(self._dress(saying.text), score, self._lender(saying, phrase, case))

    def _lender(self, saying: Saying, phrase: Phrase, case: Evidence) -> int | None:
        """The most alike work that bears this title. A stock title, or a few plain words of one, is nobody's."""
        if saying.sources[-1] >= self._archive.works or not (saying.is_whole or saying.has_name):
            return None
        others = [row for row in saying.sources if row != case.own]
        bearers = [row for row in others if self._archive.phrases[row] == phrase] or others
        nearest = filter(set(bearers).__contains__, case.witnesses.tolist())
        return self._archive.precedents.keys[next(nearest, bearers[0])]
