"""One metric against the ratings, point by point."""

from urllib.parse import urlencode

import numpy as np
from django.urls import reverse
from django.utils.translation import gettext as _

from annotations.core.charts import Chart, Series
from annotations.core.tables import Cell, Table, shown
from annotations.studies.models import Study
from annotations.studies.results.findings import (
    RATING_RANGE,
    Card,
    Finding,
    attempt,
    gaps,
    interval,
    not_enough,
    number,
)
from annotations.studies.results.observations import Observations, Title
from ml.metrics.names import METRICS
from ml.statistics.correlation import Correlation, pearson, rank_gaps
from ml.statistics.results import NotEnoughData

MOST_POINTS = 1_000
DISAGREEMENTS_EACH_WAY = 5
SMALLEST_GAP = 10  # percent of the titles: neighbouring ranks are no disagreement
SIZE = (7.5, 4.6)

Groups = dict[str, tuple[float | None, dict[str, float]]]  # each one's ratings as a percentage, and its metrics


def of_groups(study: Study, groups: Groups, metric: str, whose: str) -> list[Finding]:
    points = {name: (scores[metric], percent) for name, (percent, scores) in groups.items() if metric in scores}
    if len(points) < 2:
        return []
    names, x, y = list(points), [x for x, _y in points.values()], gaps([y for _x, y in points.values()])
    links = [f"{reverse('studies:titles', args=[study.pk])}?{urlencode({'group': name})}" for name in names]
    title = _("Style groups by %(metric)s and by rating (%(whose)s)") % {"metric": METRICS[metric], "whose": whose}
    series = Series("", x, y, "points", labels=names, tooltips=names, links=links)
    chart = Chart(title, [series], METRICS[metric], _("Rating, in percent"), size=SIZE)
    heading = _("%(metric)s, group by group") % {"metric": METRICS[metric]}
    return [Finding(f"groups-by-{metric}", heading, [_trend(attempt(pearson, y, x), _("style groups"))], chart=chart)]


def of_titles(rated: Observations, metric: str, whose: str) -> list[Finding]:
    means = rated.ratings.means_by(rated.ratings.item)[1].tolist()
    points = [(title, mean) for title, mean in zip(rated.rated_titles, means, strict=True) if metric in title.scores]
    name, found = METRICS[metric], attempt(pearson, [y for _t, y in points], [t.scores[metric] for t, _y in points])
    sentences = [_trend(found, _("rated titles that have this score"))]
    drawn = points
    if len(points) > MOST_POINTS:
        drawn = [points[row] for row in np.random.default_rng(0).permutation(len(points))[:MOST_POINTS]]
        sentences.append(_("The plot shows %(count)s of them, drawn at random.") % {"count": f"{MOST_POINTS:,}"})
    series = Series(
        "",
        [title.scores[metric] for title, _mean in drawn],
        [mean for _title, mean in drawn],
        "points",
        tooltips=[f"{title.text} ({title.real_title or title.painting_key})" for title, _mean in drawn],
        links=[title.url for title, _mean in drawn],
    )
    caption = _("Titles by %(metric)s and by rating (%(whose)s)") % {"metric": name, "whose": whose}
    chart = Chart(caption, [series], name, _("Mean rating"), y_range=RATING_RANGE, size=SIZE) if points else None
    heading = _("%(metric)s, title by title") % {"metric": name}
    plot = Finding(f"titles-by-{metric}", heading, sentences, chart=chart)
    return [plot, _disagreements(points, metric, whose)] if isinstance(found, Correlation) else [plot]


def _trend(found: Correlation | NotEnoughData, points: str) -> str:
    if isinstance(found, NotEnoughData):
        return not_enough(found, points=points)
    if not found.excludes_zero:
        text = _("These %(n)s points show no clear straight-line trend, nor rule one out (r = %(r)s, %(interval)s).")
    elif found.value > 0:
        text = _("Over these %(n)s points, higher scores tend to go with higher ratings (r = %(r)s, %(interval)s).")
    else:
        text = _("Over these %(n)s points, higher scores tend to go with lower ratings (r = %(r)s, %(interval)s).")
    return text % {"n": f"{found.n:,}", "r": number(found.value), "interval": interval(found)}


def _disagreements(points: list[tuple[Title, float]], metric: str, whose: str) -> Finding:
    name, key = METRICS[metric], f"disagreements-with-{metric}"
    heading = _("Where people and %(metric)s disagree most") % {"metric": name}
    # Rounded as they are shown, since a smoothed 0.0001 is no verdict of the metric's.
    leads = rank_gaps([mean for _title, mean in points], [round(title.scores[metric], 1) for title, _mean in points])
    wide = np.argsort(-np.abs(leads), kind="stable")[: np.count_nonzero(np.abs(leads) >= SMALLEST_GAP)]
    chosen = [row for side in (1, -1) for row in wide[side * leads[wide] > 0][:DISAGREEMENTS_EACH_WAY]]
    if not chosen:
        return Finding(key, heading, [_("No title ranks much higher by one than by the other, ties apart.")])
    cards = []
    rows: list[list[Cell]] = []
    for row in chosen:
        (title, mean), lead = points[row], float(leads[row])
        rows.append([title.text, title.real_title, title.painting_key, mean, title.scores[metric], lead])
        verdict = _("People rank it higher") if lead > 0 else _("People rank it lower")
        cards.append(Card(title, f"{verdict}: {shown(mean, 1)}/5, {name} {shown(title.scores[metric], 1)}"))
    columns = [_("Title"), _("Real title"), _("Painting"), _("Mean rating"), name, _("Gap")]
    note = _("The gap is how much higher people rank a title than the metric does, in percent of the titles.")
    sentence = _("These titles stand furthest apart in the two rankings; with few raters, part of a gap is chance.")
    return Finding(
        key, heading, [sentence], Table(f"{heading} ({whose})", columns, rows, note), cards=cards, folds_table=True
    )
