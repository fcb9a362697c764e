"""The ratings as one row each, under pseudonyms. The file holds all that the statistics are made from."""

from collections import defaultdict
from collections.abc import Iterator

from annotations.core.batches import batched
from annotations.core.tables import Cell, Table, csv_line
from annotations.studies.models import CONTROLS, WHOLE_SET, Rating, Study
from annotations.studies.results.observations import Title, naturally, titles_of
from ml.metrics.names import METRICS

SEPARATOR = "|"  # between the sources of one title, and between the held-out scores of the versions among them
GROUP_PREFIX, WHOLE_SET_PREFIX = "group_", "overall_"
RATER_COLUMNS = ["rater", "panel", "excluded"]
ITEM_COLUMNS = ["painting", "style_group", "held_out", "real_title", "title", "source"]
ANSWER_COLUMNS = ["rating", "cannot_judge", "comment", "seconds", "order"]
SCORE_COLUMNS = [prefix + metric for prefix in ("", GROUP_PREFIX, WHOLE_SET_PREFIX) for metric in METRICS]


def ratings_csv(study: Study) -> Iterator[str]:
    """Line by line. `excluded` holds the reason, and is empty for a rater who counts."""
    yield csv_line([*RATER_COLUMNS, *ITEM_COLUMNS, *ANSWER_COLUMNS, *SCORE_COLUMNS])
    listed = sorted(study.raters.prefetch_related("exclusions"), key=lambda rater: naturally(rater.pseudonym))
    turns = {rater.pk: turn for turn, rater in enumerate(listed)}
    raters = [csv_line([rater.pseudonym, rater.panel, rater.exclusion_reason], end=",") for rater in listed]
    orders = [{item: place for place, item in enumerate(rater.hand, 1)} for rater in listed]
    given = Rating.objects.values_list("item", "rater", "score", "comment", "seconds")
    for titles in batched(titles_of(study)):
        answers = defaultdict(list)
        for item, rater_id, score, comment, seconds in given.filter(item__in=[each.id for each in titles]).iterator():
            if (turn := turns.get(rater_id)) is not None:  # unless they joined just now
                cells = [score, _flag(score is None), comment, seconds and round(seconds, 2), orders[turn].get(item)]
                answers[item].append((turn, csv_line(cells, end=",")))
        for title in titles:
            about, scores = _cells(study, title)
            before, after = csv_line(about, end=","), csv_line(scores)
            yield from (raters[turn] + before + answer + after for turn, answer in sorted(answers[title.id]))


def blank_sheet(study: Study) -> Table:
    """For collecting ratings elsewhere. It names no source, and its order betrays none."""
    items = sorted(study.items.values_list("sampled__key", "title"))
    rows = [["", "", painting, title, "", ""] for painting, title in items]
    return Table("", ["rater", "panel", "painting", "title", "rating", "comment"], rows)


def _cells(study: Study, title: Title) -> tuple[list[Cell], list[Cell]]:
    about = [title.painting_key, title.group, _flag(title.held_out), title.real_title, title.text]
    versions = [study.held_out_scores.get(source, {}) for source in title.sources if source not in CONTROLS]
    held_out = (
        _joined([scores.get(group, {}).get(metric) for scores in versions])
        for group in (title.group, WHOLE_SET)
        for metric in METRICS
    )
    return [*about, SEPARATOR.join(title.sources)], [*map(title.scores.get, METRICS), *held_out]


def _joined(scores: list[float | None]) -> Cell:
    if len(set(scores)) < 2:
        return next(iter(scores), None)
    return SEPARATOR.join("" if score is None else str(score) for score in scores)


def _flag(value: bool | None) -> str:
    return {True: "yes", False: "no", None: ""}[value]
