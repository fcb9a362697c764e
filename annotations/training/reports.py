"""A stored evaluation as tables and charts, for the version's page and for `retrain`."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.utils.translation import gettext as _

from annotations.core.charts import Chart, Series
from annotations.core.tables import Cell, Table, shown
from annotations.suggestions.models import Kind, ModelVersion
from annotations.training import tags, titles
from annotations.training.evaluation import FEWEST_TO_COMPARE
from annotations.training.models import Evaluation
from ml.metrics.names import METRICS

# Table 6 of Altynova and others.
PUBLISHED_METRICS = ("bleu1", "bleu4", "rouge_l", "meteor", "cider")
PUBLISHED = {
    "MS-COCO": (80.5, 38.6, 58.4, 28.7, 128.3),
    "Iconclass": (12.8, 10.0, 31.9, 11.7, 172.1),
    "WikiArt": (4.4, 0.6, 5.9, 3.5, 11.2),
}


def main_metric(kind: str) -> tuple[str, int]:
    """Its name, and the decimals that it is shown with."""
    return (METRICS["cider"], 1) if kind == Kind.TITLES else (_("mean average precision"), 3)


def verdict(evaluation: Evaluation) -> str:
    if not evaluation.paintings:
        return _("There is no held-out painting to judge it on: none has titles or tags from a person, yet unseen.")
    metric, decimals = main_metric(evaluation.version.kind)
    facts = {"metric": metric, "count": f"{evaluation.paintings:,}", "rival": evaluation.rival}
    sentences = [_("Its %(metric)s is %(score)s on %(count)s held-out paintings.")]
    if evaluation.lead:
        lead, *interval = evaluation.lead
        facts |= {"gap": shown(abs(lead), decimals), "range": _interval(interval, decimals) if interval else ""}
        if not round(lead, decimals):
            sentences += [_("That is level with %(rival)s.")]
        else:
            sentences += [_("That is %(gap)s above %(rival)s.") if lead > 0 else _("That is %(gap)s below %(rival)s.")]
        if evaluation.paintings < FEWEST_TO_COMPARE or not interval:
            sentences += [_("There are too few paintings or tags to tell whether that is chance.")]
        elif interval[0] <= 0 <= interval[1]:
            sentences += [_("The difference could be chance (95%% interval: %(range)s).")]
        else:
            sentences += [_("The difference is unlikely to be chance (95%% interval: %(range)s).")]
    return " ".join(sentences) % (facts | {"score": shown(evaluation.score, decimals)})


def comparison(evaluation: Evaluation) -> Table:
    results = evaluation.results
    if evaluation.version.kind == Kind.TAGS:
        return _tag_comparison(results)
    names = {titles.CONSTANT: _("Always “%s”") % results["constant"], titles.NEAREST: _("Nearest painting’s title")}
    methods = results["methods"]
    rows: list[list[Cell]] = [
        [METRICS[metric], *(_with_interval(method, metric) for method in methods)] for metric in methods[0]["scores"]
    ]
    rows.append([_("Words in a title"), *(method["length"] for method in methods)])
    rows.append([_("Distinct titles (%)"), *(method["distinct"] for method in methods)])
    note = _(
        "Scores are ×100, with 95%% bootstrap intervals. The catalogue’s own titles have %(length).1f words. CIDEr’s "
        "weights come from the whole collection. %(meteor)s."
    ) % {"length": results["reference_length"], "meteor": results["meteor_variant"]}
    columns = [_("Metric"), *(names.get(method["name"], method["name"]) for method in methods)]
    return Table(_("First titles against the catalogue’s"), columns, rows, note)


def details(evaluation: Evaluation) -> tuple[list[Table], list[Chart]]:
    results = evaluation.results
    if evaluation.version.kind == Kind.TAGS:
        return [], [_calibration(results["calibration"])]
    judged = [group for group in results["groups"] if group["judged"]]
    tables = [_scores_by_group(judged), _partition(results["groups"]), _published(evaluation)]
    return tables, _group_charts(judged) if len(judged) > 1 else []


def loss_charts(version: ModelVersion) -> list[Chart]:
    stages: dict[str, list[Series]] = {}
    for curve, losses in version.curves.items():
        stage, _colon, name = curve.rpartition(": ")
        values = [float("nan") if loss is None else loss for loss in losses]
        stages.setdefault(stage or name, []).append(Series(name, list(range(1, len(losses) + 1)), values))
    return [Chart(stage, series, _("Epoch"), _("Loss"), size=(5.6, 3)) for stage, series in stages.items()]


def _tag_comparison(results: Mapping[str, Any]) -> Table:
    names = {tags.COMMONEST: _("The commonest tags"), tags.RANDOM: _("Random guess")}
    metrics = {
        "precision": _("Precision"),
        "recall": _("Recall"),
        "f1": "F1",
        "ratio_f1": "RatioF1",
        "mean_average_precision": _("Mean average precision"),
    }
    rows = [[names.get(m["name"], m["name"]), *(m["scores"][key] for key in metrics)] for m in results["methods"]]
    note = _(
        "Only your own tags count, up to the %(most)s commonest; a right tag that nobody has given the painting counts "
        "as wrong. RatioF1 is F1 over the random guess’s. Mean average precision, and the interval of its difference, "
        "are over the %(tags)s tags that these paintings have."
    ) % {"most": tags.MOST_TAGS_JUDGED, "tags": results["tags"]}
    return Table(_("Suggested tags against the catalogue’s"), [_("Method"), *metrics.values()], rows, note, decimals=2)


def _calibration(calibration: Mapping[str, Any]) -> Chart:
    confidence, accuracy = ([each[name] for each in calibration["bins"]] for name in ("confidence", "accuracy"))
    return Chart(
        _("Confidence in each painting’s five best tags: it is off by %.3f on average") % calibration["error"],
        [Series(_("This version"), confidence, accuracy), Series(_("Ideal"), [0.0, 1.0], [0.0, 1.0], "dashes")],
        _("Confidence"),
        _("Share that the painting has"),
    )


def _scores_by_group(groups: Sequence[Mapping[str, Any]]) -> Table:
    metrics = [metric for metric in groups[0]["scores"] if metric != "cider"]
    rows = [
        [group["name"], group["judged"], _with_interval(group, "cider"), *(group["scores"][key] for key in metrics)]
        for group in groups
    ]
    columns = [_("Style group"), _("Paintings"), METRICS["cider"], *(METRICS[metric] for metric in metrics)]
    return Table(_("Scores by style group"), columns, rows)


def _partition(groups: Sequence[Mapping[str, Any]]) -> Table:
    splits = ("train", "val", "test")
    rows = [[group["name"], *(group["works"][split] for split in splits), group["artists"]] for group in groups]
    rows.append([_("All"), *(sum(group["works"][split] for group in groups) for split in splits), None])
    columns = [_("Style group"), _("Training"), _("Validation"), _("Test"), _("Artists")]
    note = _("Placeholders such as “Untitled” and near-duplicates are left out. An artist may be in several groups.")
    return Table(_("Titled works by split"), columns, rows, note)


def _published(evaluation: Evaluation) -> Table:
    own = evaluation.results["methods"][0]["scores"]
    rows: list[list[Cell]] = [[_("%s, here") % evaluation.version, *(own[metric] for metric in PUBLISHED_METRICS)]]
    rows += [[name, *figures] for name, figures in PUBLISHED.items()]
    note = _(
        "From Table 6 of Altynova and others (2024), whose own transformer is the WikiArt row. Each row has other "
        "pictures and texts, so the table shows what scores are usual, not which model is best."
    )
    return Table(_("Published figures"), [_("Data"), *(METRICS[key] for key in PUBLISHED_METRICS)], rows, note)


def _group_charts(groups: Sequence[Mapping[str, Any]]) -> list[Chart]:
    names, scores = [group["name"] for group in groups], [group["scores"]["cider"] for group in groups]
    low, high = zip(*(group["intervals"]["cider"] for group in groups), strict=True)
    sizes = [group["works"]["train"] for group in groups]
    bars = Chart(_("CIDEr by style group"), [Series("", names, scores, "bars", low, high)], y_label=METRICS["cider"])
    by_size = Chart(
        _("CIDEr against the group’s training size"),
        [Series("", sizes, scores, "points", low, high, labels=names)],
        _("Titled works to train on"),
        METRICS["cider"],
        log_x=max(sizes) >= 10 * min(sizes) > 0,
    )
    return [bars, by_size] if len(set(sizes)) > 1 else [bars]


def _with_interval(scored: Mapping[str, Any], metric: str) -> str:
    score, ends = shown(scored["scores"][metric], 1), scored["intervals"][metric]
    # Resampling one painting always gives the same score, which is no sign of certainty.
    return score if scored.get("judged") == 1 else f"{score} ({_interval(ends, 1)})"


def _interval(ends: Sequence[float], decimals: int) -> str:
    return _("%(low)s to %(high)s") % {"low": shown(ends[0], decimals), "high": shown(ends[1], decimals)}
