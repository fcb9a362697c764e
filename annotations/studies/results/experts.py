"""Whether the experts use the scale alike, all together and pair by pair."""

import numpy as np
from django.utils.translation import gettext as _

from annotations.core.charts import HeatMap
from annotations.core.tables import PValue, Table, shown
from annotations.studies.results.findings import Finding, attempt, not_enough, number, p_value
from annotations.studies.results.observations import Observations
from ml.statistics.agreement import FEWEST_PER_RATER, anderson_darling, holm, pairwise_mann_whitney
from ml.statistics.ratings import Integers
from ml.statistics.results import SIGNIFICANCE, NotEnoughData

MOST_ON_THE_MAP = 30
SAME_TITLES = 0.8  # the share of the titles that an expert must have rated, on average, for them to count as the same


def findings(rated: Observations) -> list[Finding]:
    raters, counts = rated.ratings.counts_by(rated.ratings.rater)
    enough = counts.sum(axis=1) >= FEWEST_PER_RATER
    names = [rated.pseudonyms[rater] for rater in raters[enough]]
    caveats = []
    if counts[enough].sum() < SAME_TITLES * len(names) * len(np.unique(rated.ratings.item)):
        caveats.append(_("They did not all rate the same titles, so a difference may be the titles’ and not theirs."))
    return [_together(counts[enough], caveats), _in_pairs(names, counts[enough], caveats)]


def _lacking(lack: NotEnoughData) -> str:
    return not_enough(lack, points=_("experts with %(count)s ratings or more") % {"count": FEWEST_PER_RATER})


def _together(counts: Integers, caveats: list[str]) -> Finding:
    heading, test = _("Do the experts use the scale alike?"), attempt(anderson_darling, counts)
    if isinstance(test, NotEnoughData):
        return Finding("experts", heading, [_lacking(test)])
    is_bound = test.true_p_is != "="
    p = f"{test.true_p_is} {test.p}" if is_bound else PValue(test.p)
    if test.p < SIGNIFICANCE:
        text = _(
            "The experts’ ratings are not all distributed alike (%(test)s), though they may still rank titles alike."
        )
    else:
        text = _("The test finds no difference between the experts (%(test)s), which does not show that they agree.")
    sentence = text % {"test": f"T = {number(test.statistic)}, {f'p {p}' if is_bound else p_value(test.p)}"}
    table = Table(
        _("The k-sample Anderson–Darling test"),
        [_("Panel"), "k", _("Ratings"), "T", "p"],
        [[_("Experts"), len(counts), int(counts.sum()), test.statistic, p]],
        _("T is the standardised statistic, with midranks. Beyond 0.001 and 0.25, only a bound on p is known."),
        decimals=2,
    )
    return Finding("experts", heading, [sentence, *caveats], table)


def _in_pairs(names: list[str], counts: Integers, caveats: list[str]) -> Finding:
    heading, sentences = _("The experts, pair by pair"), []
    if len(names) > MOST_ON_THE_MAP:
        sentences.append(_("These are the %(count)s experts with the most ratings.") % {"count": MOST_ON_THE_MAP})
        busiest = np.sort(np.argsort(-counts.sum(axis=1), kind="stable")[:MOST_ON_THE_MAP])
        names, counts = [names[row] for row in busiest], counts[busiest]
    p = attempt(pairwise_mann_whitney, counts)
    if isinstance(p, NotEnoughData):
        return Finding("pairs", heading, [_lacking(p)])
    pairs = np.triu_indices(len(names), 1)
    corrected = np.zeros_like(p)
    corrected[pairs] = holm(p[pairs])
    values = [
        [None if row == column else PValue(value) for column, value in enumerate(cells)]
        for row, cells in enumerate(corrected + corrected.T)
    ]
    marked = [
        (row, column)
        for row, cells in enumerate(values)
        for column, value in enumerate(cells)
        if value is not None and value < SIGNIFICANCE
    ]
    text = _(
        "In %(found)s of %(pairs)s pairs, one expert rates significantly higher than the other, allowing for the "
        "number of pairs; for the rest a difference is not shown, nor ruled out."
    )
    sentences.append(text % {"found": len(marked) // 2, "pairs": shown(len(pairs[0]), 0)})
    title = _("Mann–Whitney p-values between experts, with Holm’s correction")
    table = Table(title, [_("Expert"), *names], [[name, *cells] for name, cells in zip(names, values, strict=True)])
    chart = HeatMap(
        _("%(title)s; a dot marks p < 0.05") % {"title": title},
        names,
        names,
        values,
        "p",
        marked=marked,
        dark_is_low=True,
    )
    return Finding("pairs", heading, sentences + caveats, table, chart, folds_table=True)
