"""How closely each metric follows the ratings: Table 5 of the paper, and the same title by title."""

from collections.abc import Mapping

import numpy as np
from django.utils.translation import gettext as _

from annotations.core.charts import Chart
from annotations.core.tables import PValue, Table
from annotations.studies.results import scatter
from annotations.studies.results.findings import (
    WIDE,
    Choice,
    Finding,
    attempt,
    interval,
    interval_columns,
    not_enough,
    number,
    panel_names,
    with_bars,
    without_ratings,
)
from annotations.studies.results.groups import percentage
from annotations.studies.results.observations import Observations
from ml.metrics.names import METRICS
from ml.statistics.agreement import holm
from ml.statistics.correlation import Correlation, kendall, pearson, spearman
from ml.statistics.results import SIGNIFICANCE, NotEnoughData

SMOOTHED = 0.05  # a score under this is shown as 0.0

ByMetric = Mapping[str, Correlation | NotEnoughData]


def findings(observations: Observations, choice: Choice) -> list[Finding]:
    rated = observations.from_sources(choice.version).by_panel(choice.panel)
    if not len(rated.ratings):
        return [without_ratings("across-groups", _("Ratings against metrics"))]
    whose = f"{choice.version}, {panel_names()[choice.panel].lower()}"
    scores = observations.study.held_out_scores.get(choice.version, {})
    groups = {name: (percentage(part.ratings), scores.get(name, {})) for name, part in rated.by_group().items()}
    plotted = (choice.metric, *choice.more_metrics)
    return [
        _across_groups(groups, whose),
        *(found for metric in plotted for found in scatter.of_groups(observations.study, groups, metric, whose)),
        _across_titles(rated, whose),
        *(found for metric in plotted for found in scatter.of_titles(rated, metric, whose)),
    ]


def _across_groups(groups: scatter.Groups, whose: str) -> Finding:
    people = [percent for percent, _scores in groups.values()]
    found = {
        metric: attempt(pearson, people, [scores.get(metric) for _percent, scores in groups.values()])
        for metric in METRICS
    }
    points = _("style groups with ratings and held-out scores")
    heading, sentence = _("Across the style groups"), _verdict(found, "r", points)
    if not (corrected := _corrected(found)):
        return Finding("across-groups", heading, [sentence])
    rows = [[name, _n(found[key]), *_cells(found[key]), corrected.get(key)] for key, name in METRICS.items()]
    note = _("Each point is a style group: its mean rating in the sample, and the metric over its whole held-out set.")
    table = Table(
        _("Pearson’s r between ratings and metrics, across style groups (%(whose)s)") % {"whose": whose},
        [_("Metric"), "n", "r", *interval_columns(), "p", _("p, corrected")],
        rows,
        " ".join([note, *_lacking(found, points)]),
        decimals=2,
    )
    return Finding("across-groups", heading, [sentence], table)


def _across_titles(rated: Observations, whose: str) -> Finding:
    people, titles = rated.ratings.means_by(rated.ratings.item)[1], rated.rated_titles
    scores = {metric: [title.scores.get(metric) for title in titles] for metric in METRICS}
    methods = {_("Pearson’s r"): pearson, _("Spearman’s ρ"): spearman, _("Kendall’s τ"): kendall}
    found = {
        name: {metric: attempt(method, people, scores[metric]) for metric in METRICS}
        for name, method in methods.items()
    }
    pearsons, _spearmans, kendalls = found.values()
    points = _("rated titles that have a score")
    heading, sentence = _("Title by title"), _verdict(kendalls, "τ", points)
    if not _corrected(pearsons):
        return Finding("across-titles", heading, [sentence])
    rows = [
        [name, _n(pearsons[metric]), *(cell for results in found.values() for cell in _cells(results[metric]))]
        for metric, name in METRICS.items()
    ]
    title = _("Correlation between each title’s mean rating and its metrics (%(whose)s)") % {"whose": whose}
    parts = ("%s", _("%s from"), _("%s to"), _("p of %s"))
    columns = [_("Metric"), "n", *(part % symbol for symbol in "rρτ" for part in parts)]
    note = _("Pearson’s r, Spearman’s ρ and Kendall’s τ, each with its 95% interval and its uncorrected p-value.")
    if any(0 < (score or 0) < SMOOTHED for score in scores["bleu4"]):
        note += " " + _(
            "Where no run of n words matches, BLEU-n is smoothed to nearly 0. ρ and τ still rank those values, which "
            "reflect shorter matches."
        )
    note = " ".join([note, *_lacking(kendalls, points)])
    series = [
        with_bars(name, list(METRICS.values()), [_cells(r)[0] for r in results.values()], list(results.values()))
        for name, results in found.items()
    ]
    chart = Chart(_("%(title)s, with 95%% intervals") % {"title": title}, series, y_range=(-1, 1), size=WIDE)
    return Finding("across-titles", heading, [sentence], Table(title, columns, rows, note, decimals=2), chart)


def _verdict(found: ByMetric, symbol: str, points: str) -> str:
    known = {metric: result for metric, result in found.items() if isinstance(result, Correlation)}
    if not known:
        return " ".join(_lacking(found, points))
    best = max(known, key=lambda metric: known[metric].value)
    related = [
        METRICS[metric] if known[metric].value > 0 else _("%(metric)s (inversely)") % {"metric": METRICS[metric]}
        for metric, p in _corrected(found).items()
        if p < SIGNIFICANCE
    ]
    if related:
        text = _(
            "%(best)s has the highest correlation with the ratings (%(symbol)s = %(value)s, %(interval)s, n = %(n)s), "
            "and, allowing for the number of metrics tried, a relation is significant at 5%% for %(related)s."
        )
    else:
        text = _(
            "%(best)s has the highest correlation with the ratings (%(symbol)s = %(value)s, %(interval)s, n = %(n)s), "
            "but, allowing for the number of metrics tried, none is significant at 5%%, which leaves open whether "
            "any follows people."
        )
    return text % {
        "best": METRICS[best],
        "symbol": symbol,
        "value": number(known[best].value),
        "interval": interval(known[best]),
        "n": known[best].n,
        "related": ", ".join(related),
    }


def _corrected(found: ByMetric) -> dict[str, PValue]:
    p = {metric: result.p for metric, result in found.items() if isinstance(result, Correlation)}
    return dict(zip(p, map(PValue, holm(np.array(list(p.values())))), strict=True))


def _n(result: Correlation | NotEnoughData) -> int | None:
    return result.n if isinstance(result, Correlation) else None


def _cells(result: Correlation | NotEnoughData) -> list[float | None]:
    return [result.value, result.low, result.high, PValue(result.p)] if isinstance(result, Correlation) else [None] * 4


def _lacking(found: ByMetric, points: str) -> list[str]:
    """One sentence for each reason, naming the metrics that it holds for."""
    lacks = {METRICS[metric]: result for metric, result in found.items() if isinstance(result, NotEnoughData)}
    sentences = []
    for reason, lack in {lack.lack: lack for lack in lacks.values()}.items():
        names = [name for name in lacks if lacks[name].lack == reason]
        sentences.append(not_enough(lack, about=", ".join(names) if len(names) < len(found) else "", points=points))
    return sentences
