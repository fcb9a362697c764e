"""The default title engine: a consensus of the collection's titles and the lexicon's. See docs/title-engine.md."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict

import numpy as np
from threadpoolctl import ThreadpoolController

from ml.engines import ScoredTitle, Work
from ml.fitting import load_weights, weights_of
from ml.stored import Model
from ml.titles.default.archive import BLOCK, Archive
from ml.titles.default.learning import Lessons, taught_weigher
from ml.titles.default.network import Weigher
from ml.titles.default.phrasebook import Saying, sayings_of
from ml.titles.default.precedents import Precedents
from ml.titles.default.recipe import Settings
from ml.titles.default.writer import Reading, Writer
from ml.titles.house_style import HouseStyle
from ml.titles.language import ENGLISH
from ml.titles.sitters import PeopleDetector
from ml.titles.starter import StarterTitles
from ml.training import CannotTrain, Dataset, TitledWork, Workshop

MOST_LESSONS = 12_000  # the network is small, and more would only cost memory
MOST_CHECKS = 1000
MOST_REHEARSALS = 8000
THREADS = 1  # the products are small, and on busy cores more threads make them many times slower


def train(data: Dataset[TitledWork], settings: Settings, workshop: Workshop) -> Model:
    if not data.train:
        raise CannotTrain("No painting has a title to learn from yet.")
    style = HouseStyle.learn([example.title for example in data.train])
    stored = Precedents.gather(data.train, workshop, with_lexicon=style.language == ENGLISH).stored()
    archive = Archive(Precedents.restore(stored))  # rounded as it will be in use
    detector = PeopleDetector(StarterTitles(workshop.embed_starter_phrases))

    with ThreadpoolController().limit(limits=THREADS):
        shows_people: list[bool] = []
        for some in _blocks([example.work for example in data.train]):
            shows_people += detector.shows_people(some)
            workshop.progress("Looking for portraits", len(shows_people), len(data.train))
        sayings = sayings_of(archive, shows_people, style, workshop.progress)

        rows = np.random.default_rng(settings.seed).permutation(len(data.train))[:MOST_LESSONS].tolist()
        lessons = Lessons(archive, [data.train[row] for row in rows], rows, workshop)
        network = taught_weigher(lessons, Lessons(archive, data.val[:MOST_CHECKS], None, workshop), settings, workshop)

        writer = Writer(archive, sayings, style, Counter())
        rehearsals = list(zip(rows, lessons.cases, strict=True))[:MOST_REHEARSALS]
        for done, (row, case) in enumerate(rehearsals, 1):
            writer.rehearse(Reading(data.train[row].work, case, network.expected(case), shows_people[row]))
            workshop.progress("Trying out the titles", done, len(rehearsals))

    facts = {"style": asdict(style), "sayings": [asdict(saying) for saying in sayings], "given": writer.given}
    return Model(stored.arrays | weights_of(network, "network."), stored.facts | facts)


def load(model: Model, workshop: Workshop) -> "DefaultTitles":
    return DefaultTitles(model, StarterTitles(workshop.embed_starter_phrases))


class DefaultTitles:
    def __init__(self, model: Model, starter: StarterTitles) -> None:
        self._starter = starter
        self._detector = PeopleDetector(starter)
        self._archive = Archive(Precedents.restore(model))
        sayings = [Saying(**saying) for saying in model.facts["sayings"]]
        self._writer = Writer(self._archive, sayings, HouseStyle(**model.facts["style"]), Counter(model.facts["given"]))
        self._network = Weigher().eval()
        load_weights(self._network, model.under("network."))
        self._threads = ThreadpoolController()

    def suggest(self, works: Sequence[Work]) -> list[list[ScoredTitle]]:
        with self._threads.limit(limits=THREADS):
            return [titles for some in _blocks(works) for titles in self._suggest(some)]

    def _suggest(self, works: Sequence[Work]) -> Iterator[list[ScoredTitle]]:
        # Step by step for all the works, so that each step's code and tables stay in the processor's cache.
        cases = list(self._archive.evidence(works))
        expected = [self._network.expected(case) for case in cases]
        for reading in map(Reading, works, cases, expected, self._detector.shows_people(works)):
            # A few titles in another language may all name sitters. English is then better than nothing.
            yield self._writer.titles(reading) or self._starter.suggest([reading.work])[0]


def _blocks(works: Sequence[Work]) -> Iterator[Sequence[Work]]:
    return (works[start : start + BLOCK] for start in range(0, len(works), BLOCK))
