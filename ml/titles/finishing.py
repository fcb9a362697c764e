"""For the engines that write from pixels: their inputs, and five presentable titles of whatever they wrote."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import chain, islice
from typing import Any

from ml.engines import Pixels, ScoredTitle, Work
from ml.titles.cleaning import without_serial
from ml.titles.faults import different_ideas, is_malformed
from ml.titles.house_style import HouseStyle
from ml.titles.language import ENGLISH
from ml.titles.sitters import PeopleDetector, names_sitter
from ml.titles.starter import StarterTitles
from ml.training import TitledWork, Workshop

STOCK_TITLES = 20


def titles_of(examples: Sequence[TitledWork]) -> list[str]:
    return [without_serial(example.title) for example in examples]


def pictures_of(works: Sequence[Work]) -> list[Pixels]:
    pictures = [work.pixels for work in works if work.pixels]
    if len(pictures) < len(works):
        raise ValueError("This engine needs every work's pixels.")
    return pictures


def learn_finishing(titles: Sequence[str]) -> dict[str, Any]:
    """The facts that a `Finisher` is made from: the house style, and the commonest titles that name no sitter."""
    style = HouseStyle.learn(titles)
    commonest = (title for title, _count in Counter(style.dress(title) for title in titles).most_common())
    stock = (title for title in commonest if not (is_malformed(title) or names_sitter(title, style)))
    return {"style": asdict(style), "stock_titles": list(islice(stock, STOCK_TITLES))}


class Finisher:
    def __init__(self, facts: dict[str, Any], workshop: Workshop) -> None:
        self._style = HouseStyle(**facts["style"])
        self._stock_titles = [] if self._style.language == ENGLISH else facts["stock_titles"]
        self._starter = StarterTitles(workshop.embed_starter_phrases)
        self._people = PeopleDetector(self._starter)

    def finish(self, works: Sequence[Work], drafts: Sequence[Iterable[ScoredTitle]]) -> list[list[ScoredTitle]]:
        """Each work's drafts come best first."""
        if not works:
            return []
        return [
            different_ideas(chain(self._presentable(own, shows_people), self._spares(work)))
            for work, own, shows_people in zip(works, drafts, self._people.shows_people(works), strict=True)
        ]

    def _presentable(self, drafts: Iterable[ScoredTitle], shows_people: bool) -> Iterator[ScoredTitle]:
        for draft in drafts:
            title = self._style.dress(without_serial(draft.text))
            if not (is_malformed(title) or names_sitter(title, self._style, shows_people=shows_people)):
                yield ScoredTitle(title, draft.score)

    def _spares(self, work: Work) -> Iterator[ScoredTitle]:
        """For a model with too few ideas. The starter lexicon suits the picture better, but knows only English."""
        yield from (ScoredTitle(title, 0.0) for title in self._stock_titles)
        yield from (ScoredTitle(title.text, 0.0) for title in self._starter.suggest([work])[0])
