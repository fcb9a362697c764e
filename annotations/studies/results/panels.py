"""Experts against non-experts, and how far each panel agrees within itself. All on the models' titles."""

import numpy as np
from django.utils.translation import gettext as _

from annotations.core.charts import Chart, Series
from annotations.core.tables import Cell, PValue, Table, shown
from annotations.studies.models import Panel
from annotations.studies.results import experts
from annotations.studies.results.findings import (
    Choice,
    Finding,
    attempt,
    interval,
    not_enough,
    number,
    p_value,
    panel_names,
    without_ratings,
)
from annotations.studies.results.observations import Observations
from ml.statistics import intervals
from ml.statistics.agreement import RankTest, mann_whitney, ordinal_alpha
from ml.statistics.ratings import SCALE
from ml.statistics.results import SIGNIFICANCE, Estimate, NotEnoughData

# Krippendorff's advice on how high α must be.
RELIABLE, TENTATIVE = 0.8, 0.667


def findings(observations: Observations, choice: Choice) -> list[Finding]:
    # Controls are easy to tell apart, and would make any panel look agreed.
    rated = observations.from_sources(*observations.study.versions)
    if not len(rated.ratings):
        return [without_ratings("panels", _("Experts against non-experts"))]
    return [_spread(rated), _panels(rated), _alphas(rated), *experts.findings(rated.by_panel(Panel.EXPERT))]


def _spread(rated: Observations) -> Finding:
    scores = {str(panel.label): rated.by_panel(panel).ratings.score for panel in Panel}
    shares = {name: [100 * float(np.mean(given == s)) for s in SCALE] for name, given in scores.items() if len(given)}
    title, labels = _("How often the models’ titles got each rating, in percent"), list(map(str, SCALE))
    sentence = _("Of all ratings of the models’ titles, %(high)s%% are 4 or 5, and %(low)s%% are 1 or 2.")
    high, low = (shown(100 * float(np.mean(part)), 0) for part in (rated.ratings.score > 3, rated.ratings.score < 3))
    return Finding(
        "scale",
        _("How the scale was used"),
        [sentence % {"high": high, "low": low}],
        Table(title, [_("Panel"), _("Ratings"), *labels], [[n, len(scores[n]), *row] for n, row in shares.items()]),
        Chart(title, [Series(name, labels, row, "bars") for name, row in shares.items()], size=(6.4, 3.0)),
        folds_table=True,
    )


def _panels(everything: Observations) -> Finding:
    # Or a panel that has got further through the deck would differ by its titles, not by its eye.
    by_experts, by_others = (everything.by_panel(panel).ratings.item for panel in Panel)
    common = np.intersect1d(by_experts, by_others)
    rated, heading = everything.where(np.isin(everything.ratings.item, common)), _("Experts against non-experts")
    if not len(common):
        return Finding("panels", heading, [_("Not enough data: no title has been rated by both panels.")])
    both = [rated.by_panel(panel).ratings for panel in Panel]
    samples = {
        _("Each rater’s mean"): [ratings.means_by(ratings.rater)[1] for ratings in both],
        _("Each title’s mean"): [ratings.means_by(ratings.item)[1] for ratings in both],
        _("Every single rating"): [ratings.score.astype(float) for ratings in both],
    }
    tests = {name: attempt(mann_whitney, *sample) for name, sample in samples.items()}
    rows: list[list[Cell]] = [
        [name, *map(len, samples[name]), test.u, 100 * test.first_higher, PValue(test.p)]
        for name, test in tests.items()
        if isinstance(test, RankTest)
    ]
    note = _(
        "Only raters are independent of each other, so rely on the test of their means alone. The others are for "
        "comparison with studies that pooled their ratings, and their p-values can mislead. A row that is missing has "
        "too few values, or none that differ."
    )
    columns = [_("Values compared"), _("Experts, n"), _("Non-experts, n"), "U", _("Experts higher, % of pairs"), "p"]
    table = Table(_("Experts against non-experts, by Mann–Whitney U"), columns, rows, note) if rows else None
    sentences = [_rank_sentence(next(iter(tests.values())))]
    is_expert = rated.is_expert[rated.ratings.rater]
    if isinstance(gap := attempt(intervals.difference, rated.ratings, is_expert, ~is_expert), Estimate):
        text = _("The experts’ mean minus the non-experts’ is %(gap)s points (%(interval)s).")
        sentences.append(text % {"gap": number(gap.value), "interval": interval(gap)})
    if len(rated.ratings) < len(everything.ratings):
        sentences.append(
            _("Titles that only one panel rated are left out, which leaves %(count)s.") % {"count": len(common)}
        )
    return Finding("panels", heading, sentences, table)


def _rank_sentence(test: RankTest | NotEnoughData) -> str:
    if isinstance(test, NotEnoughData):
        return not_enough(test, about=_("The test of raters’ means"))
    if test.p >= SIGNIFICANCE:
        text = _("The test finds no difference between the panels (%(test)s), which does not show that they agree.")
    elif test.first_higher > 0.5:
        text = _("Experts tend to give higher ratings than non-experts (%(test)s).")
    else:
        text = _("Experts tend to give lower ratings than non-experts (%(test)s).")
    return text % {"test": f"U = {shown(test.u, 1)}, {p_value(test.p)}"}


def _alphas(rated: Observations) -> Finding:
    sentences = []
    rows: list[list[Cell]] = []
    for panel, name in panel_names().items():
        ratings = rated.by_panel(panel).ratings
        counts = ratings.counts_by(ratings.item)[1]
        alpha = attempt(ordinal_alpha, counts)
        sentences.append(not_enough(alpha, about=name) if isinstance(alpha, NotEnoughData) else _verdict(name, alpha))
        sizes = [len(np.unique(ratings.rater)), int(np.count_nonzero(counts.sum(axis=1) > 1))]
        rows.append([name, *sizes, None if isinstance(alpha, NotEnoughData) else alpha])
    columns = [_("Panel"), _("Raters"), _("Titles rated twice or more"), "α"]
    note = _("1 is perfect agreement, and 0 what chance would give. α speaks of single raters, not of a panel’s mean.")
    table = Table(_("Ordinal Krippendorff’s α"), columns, rows, note, decimals=3)
    return Finding("alpha", _("Agreement on single titles"), sentences, table)


def _verdict(panel: str, alpha: float) -> str:
    if alpha >= RELIABLE:
        text = _("%(panel)s agree closely (α = %(alpha)s), reaching the 0.8 that is customary for reliable data.")
    elif alpha >= TENTATIVE:
        text = _("%(panel)s agree fairly well (α = %(alpha)s), enough by custom for tentative conclusions.")
    elif alpha > 0:
        text = _("%(panel)s agree too little (α = %(alpha)s, under the customary 0.667) for one to speak for the rest.")
    else:
        text = _("%(panel)s agree no more than chance would have them (α = %(alpha)s).")
    return text % {"panel": panel, "alpha": shown(alpha, 3)}
