"""Simulated raters, whose true mean ratings are known."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from ml.statistics import correlation, intervals
from ml.statistics.ratings import Ratings
from ml.statistics.results import NotEnoughData


@dataclass(frozen=True)
class SimulatedPanel:
    """Each painting has a title from each of two sources. A rating is a sum of normal effects, rounded into 1 to 5."""

    raters: int
    paintings: int
    hand: int | None = None  # titles for each rater, dealt from the deck in turn; all of them if None
    quitting: float = 0  # the share of raters who stop at a random point
    one_title_each: bool = False  # no rater sees a painting twice
    levels: tuple[float, float] = (3.3, 2.8)
    # Standard deviations.
    of_raters: float = 0.5
    of_tastes: float = 0.2  # a rater's liking for a source
    of_paintings: float = 0.4
    of_titles: float = 0.7
    of_noise: float = 0.8

    def true_mean(self, source):
        spread = np.linalg.norm([self.of_raters, self.of_tastes, self.of_paintings, self.of_titles, self.of_noise])
        return 1 + ndtr((self.levels[source] - np.arange(1.5, 5)) / spread).sum()

    def draw(self, rng):
        """The ratings. Item 2p is the first source's title for painting p, and 2p + 1 the second's."""
        items = 2 * self.paintings
        hand = self.hand or items
        rater = np.repeat(np.arange(self.raters), hand)
        item = np.arange(len(rater)) % items
        answered = np.where(rng.random(self.raters) < self.quitting, rng.random(self.raters), 1)
        kept = rng.random(len(rater)) < answered[rater]
        if self.one_title_each:
            kept &= (rater + item // 2) % 2 == item % 2
        rater, item = rater[kept], item[kept]
        painting, source = np.divmod(item, 2)
        opinion = (
            np.array(self.levels)[source]
            + rng.normal(0, self.of_raters, self.raters)[rater]
            + rng.normal(0, self.of_tastes, (self.raters, 2))[rater, source]
            + rng.normal(0, self.of_paintings, self.paintings)[painting]
            + rng.normal(0, self.of_titles, items)[item]
            + rng.normal(0, self.of_noise, len(item))
        )
        return Ratings(np.rint(opinion).clip(1, 5).astype(int), rater, item, painting)


def simulated_metric(rng, titles, raters, strength, zeros):
    """Titles' mean ratings, and a metric that follows their quality and is 0 for a share of them, like CIDEr."""
    quality, chance = rng.normal(size=(2, titles))
    opinions = 3 + 0.8 * quality + rng.normal(0, 0.9, (raters, titles))
    signal = strength * quality + np.sqrt(1 - strength**2) * chance
    metric = np.maximum(0, signal - ndtri(zeros)) ** 1.5 if zeros else signal
    return np.rint(opinions).clip(1, 5).mean(axis=0), metric


DESIGNS = {
    "the paper's: 32 raters, 50 paintings": SimulatedPanel(32, 50),
    "one style group: 15 raters, 5 paintings": SimulatedPanel(15, 5),
    "3 raters, 50 paintings": SimulatedPanel(3, 50),
    "3 raters, 5 paintings": SimulatedPanel(3, 5),
    "dealt out, 3 ratings a title": SimulatedPanel(20, 100, hand=30),
    "dealt out, 1 rating a title": SimulatedPanel(10, 100, hand=20),
    "dealt out, 6 raters, 15 paintings": SimulatedPanel(6, 15, hand=10),
    "half of the raters quit": SimulatedPanel(10, 20, quitting=0.5),
    "nobody sees a painting twice": SimulatedPanel(10, 20, one_title_each=True),
    "raters differ most": SimulatedPanel(5, 50, of_raters=0.9, of_tastes=0.5, of_paintings=0.1, of_titles=0.3),
    "at the ends of the scale": SimulatedPanel(8, 10, levels=(4.6, 1.8)),
}


def interval_coverage(panel, rounds, seed=0):
    """The shares of simulated studies whose intervals hold the first source's true mean, and the true difference."""
    rng, hits = np.random.default_rng(seed), []
    truths = panel.true_mean(0), panel.true_mean(0) - panel.true_mean(1)
    for _ in range(rounds):
        ratings = panel.draw(rng)
        first = ratings.item % 2 == 0
        with suppress(NotEnoughData):
            estimates = intervals.mean(ratings.where(first)), intervals.difference(ratings, first, ~first)
            hits.append([found.low <= truth <= found.high for found, truth in zip(estimates, truths, strict=True)])
    assert len(hits) > 0.95 * rounds
    return np.mean(hits, axis=0)


def correlation_coverage(rounds, titles, seed=0, **metric):
    """The same for Pearson, Spearman and Kendall. The true values are those of 100,000 simulated titles."""
    rng, hits = np.random.default_rng(seed), []
    methods = correlation.pearson, correlation.spearman, correlation.kendall
    population = simulated_metric(rng, 100_000, **metric)
    truths = [method(*population).value for method in methods]
    for _ in range(rounds):
        sample = simulated_metric(rng, titles, **metric)
        with suppress(NotEnoughData):
            estimates = [method(*sample) for method in methods]
            hits.append([found.low <= truth <= found.high for found, truth in zip(estimates, truths, strict=True)])
    assert len(hits) > 0.95 * rounds
    return np.mean(hits, axis=0)
