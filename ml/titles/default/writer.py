"""From expected n-grams to titles: of all that may be said, those with the highest expected CIDEr."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
from scipy.sparse import vstack

from ml.engines import ScoredTitle, Work
from ml.titles.default.evidence import Archive, Clue, Evidence
from ml.titles.default.grammar import Grammar
from ml.titles.default.ngrams import USUAL_LENGTH, Phrase, length_factor
from ml.titles.default.phrasebook import Saying
from ml.titles.default.precedents import artist_of
from ml.titles.faults import different_ideas, is_malformed
from ml.titles.house_style import HouseStyle
from ml.titles.language import tokens
from ml.titles.lexicon import ideas
from ml.vectors import Vectors, best_first

CANDIDATES = 80
BEST_MATCHES = 30  # witnesses whose titles compete too, since the best candidates are often much alike
HEADS = 10
TAILS = 30
OTHERS_NAME = 0.7  # the factor on a title with a name that this artist has never used
NEW_TITLE = 1.0
SAID_ALREADY = 0.3  # the factor on an n-gram, each time that a better title has it
MIDDLING = 0.05  # the expected CIDEr, out of 1, that scores 0.5


class Writer:
    def __init__(self, archive: Archive, sayings: Sequence[Saying], style: HouseStyle) -> None:
        self._archive = archive
        self._sayings = sayings
        self._style = style
        self._grammar = Grammar(archive.phrases, style)
        self._phrases = [tuple(tokens(saying.text)) for saying in sayings]
        self._numbers = {phrase: number for number, phrase in enumerate(self._phrases)}
        self._wordings = archive.ngrams.vectors(self._phrases)
        self._by_ngram = self._wordings.T.tocsr()
        self._brevity = _brevity(self._phrases)
        self._has_name = np.array([saying.has_name for saying in sayings], bool)
        self._sole_source = np.array([saying.sources[0] if len(saying.sources) == 1 else -1 for saying in sayings])
        self._named_by: dict[str, list[int]] = {}
        for number in np.flatnonzero(self._has_name):
            for artist in {archive.precedents.artists[row] for row in sayings[number].sources} - {""}:
                self._named_by.setdefault(artist, []).append(number)
        self._tails = lru_cache(50_000)(self._grammar.tails)

    def titles(self, work: Work, case: Evidence, expected: Vectors, *, shows_people: bool) -> list[ScoredTitle]:
        """`expected` has a weight for each of the case's n-grams."""
        factors = np.where(self._has_name, OTHERS_NAME, 1)
        factors[self._named_by.get(artist_of(work), [])] = 1
        factors *= self._brevity * ~(self._has_name & shows_people) * (self._sole_source != case.own)
        merits = (expected @ self._by_ngram[case.ngrams] + 1e-9) * factors
        best_matches = case.witnesses[best_first(case.clues[:, Clue.MATCH], BEST_MATCHES)]
        matched = [self._numbers.get(self._archive.phrases[row]) for row in best_matches]
        numbers = dict.fromkeys([*best_first(merits, CANDIDATES).tolist(), *matched])
        known = [number for number in numbers if number is not None and factors[number]]

        new = self._joined([self._phrases[number] for number in known if not self._has_name[number]], case)
        wordings = vstack([self._wordings[known], self._archive.ngrams.vectors(new)])[:, case.ngrams].toarray()
        wordings *= np.concatenate([factors[known], NEW_TITLE * _brevity(new)])[:, None]
        phrases = [self._phrases[number] for number in known] + new
        return different_ideas(self._ranked(phrases, wordings, expected, case))

    def _joined(self, phrases: Sequence[Phrase], case: Evidence) -> list[Phrase]:
        """New titles, from the beginning of one good title and the end of another."""
        heads = dict.fromkeys(head for phrase in phrases[:HEADS] for head in (phrase, self._grammar.head(phrase)))
        tails = [*dict.fromkeys(tail for phrase in phrases for tail in self._tails(phrase))][:TAILS]
        joined = dict.fromkeys(head + tail for head in heads for tail in tails if self._grammar.joins(head, tail))
        own = None if case.own is None else self._archive.phrases[case.own]
        return [phrase for phrase in joined if phrase not in self._numbers and phrase != own]

    def _ranked(
        self, phrases: Sequence[Phrase], wordings: Vectors, expected: Vectors, case: Evidence
    ) -> Iterator[ScoredTitle]:
        """Each title takes the worth out of its words, so that the next says something else."""
        is_left = np.ones(len(phrases), bool)
        while is_left.any():
            merits = np.where(is_left, wordings @ expected / 4, -1)
            best = int(merits.argmax())
            is_left[best] = False
            number = self._numbers.get(phrases[best])
            text = " ".join(phrases[best]) if number is None else self._sayings[number].text
            if number is None and (is_malformed(text) or self._says_twice(phrases[best])):
                continue
            lender = None if number is None else self._lender(self._sayings[number], case)
            yield ScoredTitle(self._style.dress(text), float(merits[best] / (merits[best] + MIDDLING)), lender)
            expected = np.where(wordings[best] > 0, SAID_ALREADY * expected, expected)

    def _says_twice(self, phrase: Phrase) -> bool:
        """As "Forest in the Woods" does."""
        head = self._grammar.head(phrase)
        return bool(ideas(" ".join(head)) & ideas(" ".join(phrase[len(head) :])))

    def _lender(self, saying: Saying, case: Evidence) -> int | None:
        """The most alike work that bears this title. A stock title, or a few plain words of one, is nobody's."""
        if saying.sources[-1] >= self._archive.works or not (saying.is_whole or saying.has_name):
            return None
        lenders = [row for row in saying.sources if row != case.own]
        nearest = case.witnesses[np.isin(case.witnesses, lenders)]
        return self._archive.precedents.keys[[*nearest, *lenders][0]]


def _brevity(phrases: Sequence[Phrase]) -> Vectors:
    return length_factor([max(len(phrase), USUAL_LENGTH) for phrase in phrases])
