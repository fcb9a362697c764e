"""The ratings that count, in an order that owes nothing to the database, so that an imported export gives the same."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from django.urls import reverse

from annotations.studies.models import Panel, Rating, Study
from ml.statistics.ratings import Integers, Mask, Ratings


@dataclass(frozen=True, slots=True)
class Title:
    id: int
    text: str
    sources: list[str]
    scores: dict[str, float]
    painting_key: str
    painting_id: int | None
    is_withdrawn: bool | None  # by undoing its import, so that it has no page
    sha256: str | None
    real_title: str
    group: str
    held_out: bool | None

    @property
    def url(self) -> str:
        return reverse("review:painting", args=[self.painting_id]) if self.painting_id and not self.is_withdrawn else ""


@dataclass(frozen=True)
class Observations:
    study: Study
    titles: list[Title]  # by the ratings' `item`
    pseudonyms: list[str]  # by their `rater`
    is_expert: Mask  # likewise
    ratings: Ratings

    @classmethod
    def of(cls, study: Study) -> "Observations":
        """Without excluded raters, and without "cannot judge"."""
        titles = titles_of(study)
        counted = study.raters.filter(excluded=False).values_list("pk", "pseudonym", "panel")
        raters = sorted(counted, key=lambda rater: naturally(rater[1]))
        given = Rating.objects.filter(rater__study=study, score__isnull=False).values_list("rater", "item", "score")
        rater, item, score = np.fromiter(given.iterator(), (np.int64, 3)).T
        rater, item = _places(rater, [row[0] for row in raters]), _places(item, [title.id for title in titles])
        order = np.lexsort((rater, item))
        painting = np.unique([title.painting_key for title in titles], return_inverse=True)[1]
        ratings = Ratings(score[order], rater[order], item[order], painting[item[order]])
        is_expert = np.array([panel == Panel.EXPERT for _pk, _pseudonym, panel in raters], bool)
        return cls(study, titles, [row[1] for row in raters], is_expert, ratings.where(ratings.rater >= 0))

    def where(self, chosen: Mask) -> "Observations":
        return replace(self, ratings=self.ratings.where(chosen))

    def is_from(self, *sources: str) -> Mask:
        wanted = set(sources)
        return np.array([not wanted.isdisjoint(title.sources) for title in self.titles], bool)[self.ratings.item]

    def from_sources(self, *sources: str) -> "Observations":
        return self.where(self.is_from(*sources))

    def by_panel(self, panel: str) -> "Observations":
        """By everyone, if `panel` is empty."""
        return self.where(self.is_expert[self.ratings.rater] == (panel == Panel.EXPERT)) if panel else self

    def by_group(self) -> dict[str, "Observations"]:
        """The style groups that have ratings, in order."""
        places = {name: place for place, name in enumerate(self.study.groups)}
        group = np.array([places[title.group] for title in self.titles], np.int64)[self.ratings.item]
        return {self.study.groups[place]: self.where(group == place) for place in np.unique(group)}

    @property
    def rated_titles(self) -> list[Title]:
        return [self.titles[item] for item in np.unique(self.ratings.item)]


def titles_of(study: Study) -> list[Title]:
    names = "key", "painting", "painting__withdrawn", "image__sha256", "real_title", "group", "held_out"
    of_painting = (f"sampled__{name}" for name in names)
    rows = study.items.values_list("pk", "title", "sources", "scores", *of_painting)
    # The same names come with title after title, and their copies would take half the memory.
    once = lru_cache(None, typed=True)(lambda value: value)
    titles = [
        Title(pk, text, sources, {once(metric): score for metric, score in scores.items()}, *map(once, painting))
        for pk, text, sources, scores, *painting in rows.iterator(500)
    ]
    places = {name: place for place, name in enumerate(study.groups)}
    return sorted(titles, key=lambda title: (places[title.group], title.painting_key, title.text))


def versions_of(study: Study) -> list[str]:
    return sorted(study.versions, key=naturally)


def naturally(name: str) -> tuple[int, str]:
    """E9 before E10."""
    return len(name), name


def _places(ids: Integers, listed: list[int]) -> Integers:
    """-1 for those that are not listed."""
    places = {pk: place for place, pk in enumerate(listed)}
    return np.fromiter((places.get(pk, -1) for pk in ids.data), np.int64, len(ids))
