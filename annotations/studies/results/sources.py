"""Model against model, and against the real titles."""

from itertools import combinations

import numpy as np
from django.utils.translation import gettext as _

from annotations.core.charts import Chart
from annotations.core.tables import Cell, Table
from annotations.studies.models import CONTROLS, source_name
from annotations.studies.results.findings import (
    RATING_RANGE,
    Choice,
    Finding,
    attempt,
    bounds,
    interval,
    interval_columns,
    mean_of,
    mean_sentence,
    means_with_bars,
    not_enough,
    number,
    panel_names,
    without_ratings,
)
from annotations.studies.results.observations import Observations, versions_of
from ml.statistics import intervals
from ml.statistics.ratings import Mask, Ratings
from ml.statistics.results import Estimate, NotEnoughData


def findings(observations: Observations, choice: Choice) -> list[Finding]:
    rated = observations.by_panel(choice.panel)
    if not len(rated.ratings):
        return [without_ratings("sources", _("Each source of titles"))]
    masks = {source: rated.is_from(source) for source in (*versions_of(rated.study), *CONTROLS)}
    sources = {source_name(source): mask for source, mask in masks.items() if mask.any() or source not in CONTROLS}
    whose = panel_names()[choice.panel].lower()
    return [_means(rated.ratings, sources, whose), _differences(rated.ratings, sources, whose)]


def _means(ratings: Ratings, sources: dict[str, Mask], whose: str) -> Finding:
    parts = {name: ratings.where(mask) for name, mask in sources.items()}
    rows: list[list[Cell]] = [
        [
            name,
            *(len(np.unique(unit)) for unit in (part.painting, part.rater)),
            len(part),
            mean_of(part),
            *bounds(attempt(intervals.mean, part)),
        ]
        for name, part in parts.items()
    ]
    title = _("Mean rating by the title’s source (%(whose)s)") % {"whose": whose}
    columns = [_("Source"), _("Paintings"), _("Raters"), _("Ratings"), _("Mean"), *interval_columns()]
    note = _("A title that two sources gave was rated once, and counts for both.")
    caption = _("%(title)s, with 95%% intervals") % {"title": title}
    return Finding(
        "sources",
        _("Each source of titles"),
        [mean_sentence(name, part) for name, part in parts.items()],
        Table(title, columns, rows, note, decimals=2),
        Chart(caption, [means_with_bars("", parts)], y_range=RATING_RANGE, size=(6.4, 3.4)),
    )


def _differences(ratings: Ratings, sources: dict[str, Mask], whose: str) -> Finding:
    heading, sentences = _("One against another"), []
    if len(sources) < 2:
        return Finding(
            "differences", heading, [_("Not enough data: it takes two versions, or one and the real titles.")]
        )
    rows: list[list[Cell]] = []
    for first, second in combinations(sources, 2):
        common = intervals.on_common_paintings(ratings, sources[first], sources[second])
        part, masks = ratings.where(common), (sources[first][common], sources[second][common])
        found = attempt(intervals.difference, part, *masks)
        gap = float(part.score[masks[0]].mean() - part.score[masks[1]].mean()) if len(part) else None
        shared = len(np.unique(part.painting[masks[0] & masks[1]]))
        rows.append([f"{first} − {second}", paintings := len(np.unique(part.painting)), shared, gap, *bounds(found)])
        if paintings and shared == paintings:
            sentences.append(_("%(first)s and %(second)s gave the same titles.") % {"first": first, "second": second})
        else:
            sentences.append(_verdict(first, second, found))
    note = _(
        "Each pair is compared on the paintings for which both were rated. The intervals allow for the same raters "
        "and paintings coming again, but not for the number of pairs."
    )
    columns = [_("Pair"), _("Paintings"), _("Same title"), _("Difference"), *interval_columns()]
    title = _("Differences in mean rating (%(whose)s)") % {"whose": whose}
    return Finding("differences", heading, sentences, Table(title, columns, rows, note, decimals=2))


def _verdict(first: str, second: str, found: Estimate | NotEnoughData) -> str:
    if isinstance(found, NotEnoughData):
        return not_enough(found, about=_("“%(first)s” against “%(second)s”") % {"first": first, "second": second})
    if found.value < 0:
        first, second, found = second, first, Estimate(-found.value, -found.high, -found.low)
    if found.excludes_zero:
        text = _("People rate “%(first)s” above “%(second)s”, by %(gap)s points (%(interval)s).")
    else:
        text = _("“%(first)s” leads “%(second)s” by %(gap)s points (%(interval)s), so either could be the better.")
    return text % {"first": first, "second": second, "gap": number(found.value), "interval": interval(found)}
