"""The default title engine: a consensus of the collection's titles and the lexicon's. See docs/title-engine.md."""

from collections.abc import Sequence
from dataclasses import asdict

import torch
from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped]

from ml.engines import ScoredTitle, Work
from ml.fitting import load_weights, weights_of
from ml.stored import Model
from ml.titles.default.evidence import Archive
from ml.titles.default.learning import taught_weigher
from ml.titles.default.network import Weigher
from ml.titles.default.phrasebook import Saying, sayings_of
from ml.titles.default.precedents import Precedents
from ml.titles.default.recipe import Settings
from ml.titles.default.writer import Writer
from ml.titles.house_style import HouseStyle
from ml.titles.language import ENGLISH
from ml.titles.sitters import PeopleDetector
from ml.titles.starter import StarterTitles
from ml.training import CannotTrain, Dataset, TitledWork, Workshop


def train(data: Dataset[TitledWork], settings: Settings, workshop: Workshop) -> Model:
    if not data.train:
        raise CannotTrain("No painting has a title to learn from yet.")
    style = HouseStyle.learn([example.title for example in data.train])
    stored = Precedents.gather(data.train, workshop, with_lexicon=style.language == ENGLISH).stored()
    precedents = Precedents.restore(stored)  # rounded as they will be in use

    # The products are small, and on busy cores threads make them many times slower.
    with ThreadpoolController().limit(limits=1):
        detector = PeopleDetector(StarterTitles(workshop.embed_starter_phrases))
        shows_people = []
        for example in data.train:
            shows_people += detector.shows_people([example.work])
            workshop.progress("Looking for portraits", len(shows_people), len(data.train))
        sayings = sayings_of(precedents.titles, shows_people, style, workshop.progress)
        network = taught_weigher(Archive(precedents), data, settings, workshop)
    facts = {"style": asdict(style), "sayings": [asdict(saying) for saying in sayings]}
    return Model(stored.arrays | weights_of(network, "network."), stored.facts | facts)


def load(model: Model, workshop: Workshop) -> "DefaultTitles":
    return DefaultTitles(model, StarterTitles(workshop.embed_starter_phrases))


class DefaultTitles:
    def __init__(self, model: Model, starter: StarterTitles) -> None:
        self._starter = starter
        self._detector = PeopleDetector(starter)
        self._archive = Archive(Precedents.restore(model))
        sayings = [Saying(**saying) for saying in model.facts["sayings"]]
        self._writer = Writer(self._archive, sayings, HouseStyle(**model.facts["style"]))
        self._network = Weigher().eval()
        load_weights(self._network, model.under("network."))
        self._threads = ThreadpoolController()

    @torch.inference_mode()
    def suggest(self, works: Sequence[Work]) -> list[list[ScoredTitle]]:
        suggestions = []
        with self._threads.limit(limits=1):
            for work, case in zip(works, self._archive.evidence(works), strict=True):
                expected = self._network([case])[0, : len(case.ngrams)].sigmoid().numpy()
                [shows_people] = self._detector.shows_people([work])
                titles = self._writer.titles(work, case, expected, shows_people=shows_people)
                # A few titles in another language may all name sitters. English is then better than nothing.
                suggestions.append(titles or self._starter.suggest([work])[0])
        return suggestions
