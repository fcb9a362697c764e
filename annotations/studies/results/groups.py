"""One version's ratings by style group: Tables 3 and 4 of the paper."""

import numpy as np
from django.utils.translation import gettext as _

from annotations.core.charts import Chart, Series
from annotations.core.tables import Cell, Table, shown
from annotations.studies.models import WHOLE_SET
from annotations.studies.results.findings import (
    RATING_RANGE,
    WIDE,
    Choice,
    Finding,
    attempt,
    bounds,
    gaps,
    interval_columns,
    mean_of,
    mean_sentence,
    means_with_bars,
    panel_names,
    without_ratings,
)
from annotations.studies.results.observations import Observations
from ml.metrics.names import METRICS
from ml.statistics import intervals
from ml.statistics.ratings import SCALE, Ratings

DRAWN_METRICS = ("bleu1", "cider", "semantic", "image_match")


def findings(observations: Observations, choice: Choice) -> list[Finding]:
    rated = observations.from_sources(choice.version)
    if not len(rated.ratings):
        return [without_ratings("means", _("Mean ratings"))]
    groups = rated.by_group()
    # One group alone would only repeat the last row.
    parts = (groups if len(groups) > 1 else {}) | {WHOLE_SET: rated}
    by_panel = {panel: {name: part.by_panel(panel).ratings for name, part in parts.items()} for panel in panel_names()}
    scores = observations.study.held_out_scores.get(choice.version, {})
    return [_means(by_panel, choice.version), _percentages(by_panel, scores, choice.version)]


def percentage(ratings: Ratings) -> float | None:
    return None if (mean := mean_of(ratings)) is None else 100 * mean / SCALE[-1]


def _label(group: str) -> str:
    return group or _("All")


def _means(by_panel: dict[str, dict[str, Ratings]], version: str) -> Finding:
    rows: list[list[Cell]] = [
        [
            _label(group),
            len(np.unique(everyones.painting)),
            len(everyones),
            *_mean_and_deviation(everyones),
            *bounds(attempt(intervals.mean, everyones)),
            *(cell for panel in by_panel if panel for cell in _mean_and_deviation(by_panel[panel][group])),
        ]
        for group, everyones in by_panel[""].items()
    ]
    everyone, experts, others = panel_names().values()
    columns = [_("Style group"), _("Paintings"), _("Ratings"), everyone, _("SD"), *interval_columns()]
    note = _(
        "SD is the standard deviation of the single ratings. A dash means not enough data: a mean takes one rating, "
        "an SD two, and an interval three raters, three paintings and ratings that vary."
    )
    title = _("Mean rating of the titles of %(version)s, from 1 to 5") % {"version": version}
    series = [
        means_with_bars(name, {_label(group): ratings for group, ratings in by_panel[panel].items()})
        for panel, name in panel_names().items()
    ]
    sentences = [mean_sentence(name, by_panel[panel][WHOLE_SET]) for panel, name in panel_names().items()]
    if len(rows) == 1:
        sentences.append(
            _("Not enough data to compare styles: the rated paintings share one style group, or have none.")
        )
    return Finding(
        "means",
        _("Mean ratings"),
        sentences,
        Table(title, [*columns, experts, _("Experts’ SD"), others, _("Non-experts’ SD")], rows, note, decimals=2),
        Chart(_("%(title)s, with 95%% intervals") % {"title": title}, series, y_range=RATING_RANGE, size=WIDE),
    )


def _mean_and_deviation(ratings: Ratings) -> list[Cell]:
    return [mean_of(ratings), float(ratings.score.std(ddof=1)) if len(ratings) > 1 else None]


def _percentages(by_panel: dict[str, dict[str, Ratings]], scores: dict[str, dict], version: str) -> Finding:
    groups = list(by_panel[""])
    people = {name: list(map(percentage, by_panel[panel].values())) for panel, name in panel_names().items()}
    metrics = {metric: [scores.get(group, {}).get(metric) for group in groups] for metric in METRICS}
    labels = list(map(_label, groups))
    title = _("Ratings of %(version)s as percentages, and its metrics") % {"version": version}
    note = _(
        "A percentage is the mean rating divided by 5, so the lowest possible is 20. The metrics are ×100, and cover "
        "each group’s whole held-out set, not only the paintings that were rated. A dash means not enough data: no "
        "ratings, or no held-out painting to score."
    )
    columns = [_("Style group"), *people, *METRICS.values()]
    table = Table(title, columns, list(zip(labels, *people.values(), *metrics.values(), strict=True)), note)

    everyone = panel_names()[""]
    overall = {"percent": shown(people[everyone][-1], 1), "cider": shown(metrics["cider"][-1], 1)}
    if metrics["cider"][-1] is None:
        sentence = _("People gave %(percent)s%% of the top rating; there are no held-out scores to set beside it.")
    else:
        sentence = _(
            "People gave %(percent)s%% of the top rating where CIDEr gives %(cider)s, but the scales differ, "
            "so compare how they rise and fall, not their heights."
        )
    drawn = {everyone: people[everyone]} | {METRICS[metric]: metrics[metric] for metric in DRAWN_METRICS}
    series = [Series(name, labels, gaps(values), "bars") for name, values in drawn.items() if any(values)]
    return Finding("percentages", _("Beside the metrics"), [sentence % overall], table, Chart(title, series, size=WIDE))
