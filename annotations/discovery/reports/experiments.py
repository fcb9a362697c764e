"""The tables carry the numbers that they have in the paper."""

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from typing import Literal

from django.utils.translation import gettext as _

from annotations.core.charts import Chart, Series
from annotations.core.tables import Cell, Table
from annotations.discovery.reports.sections import Section, stop_words
from ml.tags.paper.results import Comparison, Figures, MapPoint, MetaTags, Method, PerTag, Reduction, Results, TagSpace

DECIMALS = 3
COLOURS = 6
NAMED_ON_THE_MAP = 8  # the largest meta-tags, each by its commonest tag
_NUMERALS = {
    (True, Method.FINE_TUNED): "III",
    (True, Method.FROZEN): "IV",
    (False, Method.FINE_TUNED): "V",
    (False, Method.FROZEN): "VI",
}


def sections(results: Results) -> list[Section]:
    spaces = [space for space in results["spaces"] if space["methods"]]
    losses = results["autoencoder_losses"]
    curve = Series("", list(range(1, len(losses) + 1)), losses)
    studied = [(space, space["per_tag"]) for space in spaces if space["per_tag"]]
    return [
        Section(_("Models"), _account(results), _model_tables(spaces)),
        Section(
            _("Autoencoder"),
            _("It keeps a sixteenth of each picture's numbers. The classifiers named after it see only those."),
            charts=[Chart(_("Error on unseen pictures"), [curve], _("Epoch"), _("Mean squared error"), size=(6.4, 3))],
            has_reconstructions=True,
        ),
        *(_meta_tags(space, study) for space in spaces for study in space["meta_tags"]),
        Section(
            _("One classifier per tag"),
            _(
                "Each tag's loss is from 10-fold validation on the training paintings. A tag is performant, and worth "
                "keeping, if it lies between the frequency limits and more than the margin below the trend."
            ),
            _per_tag_tables(studied),
            [_losses(space, per_tag, results["frequency_limits"]) for space, per_tag in studied if space["tags"] > 2],
        ),
    ]


def _account(results: Results) -> str:
    sentences = [
        _(
            "Tags are mined from %(train)s paintings, on which every model trains. Thresholds are chosen on "
            "%(val)s others, and the figures are from a further %(test)s."
        )
        % {part: f"{count:,}" for part, count in results["paintings"].items()}
    ]
    for space in results["spaces"]:
        facts = {"space": _name(space), "mined": f"{space['mined'] or 0:,}", "tags": space["tags"]}
        if space["mined"] is None:
            sentences.append(_("Support %(space)s, gives too many tags and is left out.") % facts)
        elif not space["mined"]:
            sentences.append(_("Support %(space)s, gives no tag.") % facts)
        elif space["tags"] < space["mined"]:
            sentences.append(_("Support %(space)s, gives %(mined)s tags, of which %(tags)s are sampled.") % facts)
    return " ".join(sentences)


def _model_tables(spaces: Sequence[TagSpace]) -> list[Table]:
    def by_method(title: str, figure: Literal["f1", "ratio_f1", "mean_average_precision"], note: str) -> Table:
        rows = [[method, *(space["methods"][method][figure] for space in spaces)] for method in Method]
        return Table(title, [_("Model"), *map(_name, spaces)], rows, note, DECIMALS)

    def fine_tuned(space: TagSpace) -> list[Cell]:
        figures = (space["methods"][method] for method in (Method.FINE_TUNED, Method.COMMONEST, Method.DEFAULT))
        return [_name(space), *_cells(space["tags"], *figures)]

    return [
        Table(
            _("Table I. Autoencoder-MLP*, whose encoder is fine-tuned"),
            [_("Minimum support"), *_headings()],
            list(map(fine_tuned, spaces)),
            _("P, R and F1 are micro-averaged. mAP is mean average precision. “Commonest” ignores the picture."),
            DECIMALS,
        ),
        by_method(
            _("Table II. F1 of each model"),
            "f1",
            _("KNN, SVM and MLP see pictures scaled down to the size of the autoencoder's code."),
        ),
        by_method(
            _("Table IIa. RatioF1 of each model"),
            "ratio_f1",
            _("F1 over that of the random guess, averaged over 30 draws. Compare it with the commonest tags'."),
        ),
        by_method(
            _("Table IIb. Mean average precision of each model"),
            "mean_average_precision",
            _("It rises only where a model tells paintings apart."),
        ),
    ]


def _meta_tags(space: TagSpace, study: MetaTags) -> Section:
    facts = {"method": study["method"], "space": _name(space)}
    facts["numeral"] = _NUMERALS[space["with_stop_words"], Method(study["method"])]
    table = Table(
        _("Table %(numeral)s. %(method)s retrained on meta-tags; support %(space)s") % facts,
        [_("Tag space"), *_headings(), _("Silhouette")],
        [[f"{each['share']:.0%}", *_compared(each), each["silhouette"]] for each in study["reductions"]],
        _("F1 rises as tags merge because the task gets easier, so compare only within a row."),
        DECIMALS,
    )
    title = _("Meta-tags of %(method)s; support %(space)s") % facts
    merged = study["reductions"][1:]
    if not merged:
        return Section(title, _("There are too few tags to group."), [table])
    best = max(merged, key=lambda reduction: reduction["silhouette"] or 0)
    plotted = [reduction for reduction in reversed(merged) if reduction in (merged[-1], best, merged[0])]
    members = sorted((list(group) for _number, group in groupby(study["map"], itemgetter("meta_tag"))), key=len)[::-1]
    groups = Table(
        _("The %(count)s meta-tags with the best silhouette") % {"count": best["tags"]},
        [_("Members"), _("Tags")],
        [["; ".join(point["label"] for point in group), len(group)] for group in members],
    )
    return Section(title, "", [table, groups], [*map(_silhouettes, plotted), _map(members)])


def _silhouettes(reduction: Reduction) -> Chart:
    bars = [(number % 2, value) for number, group in enumerate(reduction["silhouettes"]) for value in group]
    series = [
        Series(
            "",
            [place for place, (its_shade, _value) in enumerate(bars, 1) if its_shade == shade],
            [value for its_shade, value in bars if its_shade == shade],
            "bars",
        )
        for shade in (0, 1)
    ]
    series.append(Series(_("mean"), [0, len(bars) + 1], [reduction["silhouette"] or 0] * 2, "dashes"))
    title = _("Silhouettes with %(count)s meta-tags") % {"count": reduction["tags"]}
    return Chart(title, series, _("Tags, by meta-tag"), _("Silhouette"), size=(6.4, 3.2))


def _map(groups: Sequence[Sequence[MapPoint]]) -> Chart:
    named = [group[0] for group in groups[:NAMED_ON_THE_MAP]]
    series = []
    for colour in range(COLOURS):
        points = [(point, group[0]) for group in groups[colour::COLOURS] for point in group]
        x, y = [point["x"] for point, _first in points], [point["y"] for point, _first in points]
        labels = [point["label"] if point in named else "" for point, _first in points]
        tooltips = [f"{point['label']} → {first['label']}" for point, first in points]
        series.append(Series("", x, y, "points", labels=labels, tooltips=tooltips))
    return Chart(_("t-SNE map of the tags, in %(count)s meta-tags") % {"count": len(groups)}, series)


def _per_tag_tables(studied: Sequence[tuple[TagSpace, PerTag]]) -> list[Table]:
    rows: list[list[Cell]] = []
    for space, per_tag in studied:
        nothing: list[Cell] = [0, *[None] * (len(_headings()) - 1)]
        rows.append([_("%(space)s: all tags") % {"space": _name(space)}, *_compared(per_tag["all"])])
        kept = _compared(per_tag["performant"]) if per_tag["performant"] else nothing
        rows.append([_("%(space)s: performant") % {"space": _name(space)}, *kept])
    performant: list[list[Cell]] = [
        [tag["label"], _name(space), tag["frequency"], tag["loss"]]
        for space, per_tag in reversed(studied)
        for tag in per_tag["losses"]
        if tag["is_performant"]
    ]
    title = _("Table VII. All tags, and only the performant ones")
    tables = [
        Table(title, [_("Minimum support"), *_headings()], rows, decimals=DECIMALS),
        Table(_("Performant tags"), [_("Tag"), _("Support"), _("Frequency"), _("Loss")], performant, decimals=DECIMALS),
    ]
    return [table for table in tables if table.rows]


def _losses(space: TagSpace, per_tag: PerTag, limits: Sequence[float]) -> Chart:
    def points(name: str, is_performant: bool) -> Series:
        tags = [tag for tag in per_tag["losses"] if tag["is_performant"] == is_performant]
        x, y = [tag["frequency"] for tag in tags], [tag["loss"] for tag in tags]
        return Series(name, x, y, "points", tooltips=[tag["label"] for tag in tags])

    along, usual = zip(*per_tag["trend"], strict=True)
    top = max(tag["loss"] for tag in per_tag["losses"])
    shown = [limit for limit in limits if limit <= max(*along, limits[0])]
    series = [
        points(_("other tags"), False),
        points(_("performant"), True),
        Series(_("trend"), along, usual, "dashes"),
        Series(_("margin"), along, usual, "band", [loss - per_tag["margin"] for loss in usual], usual),
        Series(
            _("frequency limits"),
            [limit for limit in shown for _point in range(3)],
            [0, top, float("nan")] * len(shown),  # the gap keeps the two lines apart
            "dashes",
        ),
    ]
    title = _("Loss against frequency; support %(space)s") % {"space": _name(space)}
    return Chart(title, series, _("Share of the paintings"), _("Validation loss"))


def _name(space: TagSpace) -> str:
    return f"{space['support']:g}, {stop_words(space['with_stop_words'])}"


def _headings() -> list[str]:
    yardsticks = [_("Commonest RatioF1"), _("Default F1"), _("Default RatioF1"), _("Default mAP")]
    return [_("Tags"), "P", "R", "F1", "RatioF1", "mAP", *yardsticks]


def _compared(comparison: Comparison) -> list[Cell]:
    return _cells(comparison["tags"], comparison["model"], comparison["commonest"], comparison["default"])


def _cells(tags: int, model: Figures, commonest: Figures, default: Figures) -> list[Cell]:
    own = [model["precision"], model["recall"], model["f1"], model["ratio_f1"], model["mean_average_precision"]]
    return [tags, *own, commonest["ratio_f1"], default["f1"], default["ratio_f1"], default["mean_average_precision"]]
