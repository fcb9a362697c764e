"""How far a study has come, and which of its raters deserve a second look."""

from array import array
from collections import Counter, defaultdict
from collections.abc import MutableSequence
from dataclasses import dataclass, field
from statistics import fmean, median
from typing import Any

from django.db import transaction
from django.db.models import Avg, Count, Q, QuerySet
from django.utils.translation import gettext as _

from annotations.accounts.models import User
from annotations.core.errors import Refusal
from annotations.core.tables import Cell, Table
from annotations.studies.models import DECOY, REAL, Item, Panel, Rater, Rating, Study
from ml.statistics.screening import fails_controls, is_too_fast


@dataclass
class RaterProgress:
    rater: Rater
    withheld: frozenset[int]  # the items that they may no longer see
    # Arrays, since a large study has 100,000 answers.
    answered: MutableSequence[int] = field(default_factory=lambda: array("q"))
    seconds: MutableSequence[float] = field(default_factory=lambda: array("d"))
    scores: defaultdict[str, list[int]] = field(default_factory=lambda: defaultdict(list))  # by source

    @property
    def total(self) -> int:
        return len((set(self.rater.hand) - self.withheld).union(self.answered))

    @property
    def is_finished(self) -> bool:
        return len(self.answered) == self.total

    @property
    def flags(self) -> list[str]:
        flags = []
        if is_too_fast(self.seconds):
            flags.append(_("Very fast: %(seconds).1f seconds a title") % {"seconds": median(self.seconds)})
        if fails_controls(real=self.scores[REAL], decoys=self.scores[DECOY]):
            given = {REAL: _("%(mean).1f for real titles"), DECOY: _("%(mean).1f for other paintings’ titles")}
            means = [text % {"mean": fmean(self.scores[kind])} for kind, text in given.items() if self.scores[kind]]
            flags.append(_("Failed the controls: %(means)s") % {"means": ", ".join(means)})
        return flags


def progress_of_raters(study: Study, **only: Any) -> list[RaterProgress]:
    sources = dict(study.items.values_list("pk", "sources"))
    restricted = frozenset(study.items.filter(sampled__in=study.paintings.restricted()).values_list("pk", flat=True))
    chosen = study.raters.filter(**only)
    raters = {
        rater.pk: RaterProgress(rater, frozenset() if rater.link and rater.link.shows_restricted else restricted)
        for rater in chosen.select_related("link").order_by("pk")
    }
    ratings = Rating.objects.filter(rater__in=chosen).values_list("rater", "item", "score", "seconds")
    for rater_id, item, score, seconds in ratings.iterator():
        if progress := raters.get(rater_id):  # unless they joined just now
            progress.answered.append(item)
            if seconds is not None:
                progress.seconds.append(seconds)
            if score is not None:
                for source in sources[item]:
                    progress.scores[source].append(score)
    return list(raters.values())


def rated_items(study: Study) -> QuerySet[Item]:
    """Each with the `mean` and `count` of the ratings that count."""
    counted = Q(ratings__rater__excluded=False)
    figures = {"mean": Avg("ratings__score", filter=counted), "count": Count("ratings__score", filter=counted)}
    return study.items.annotate(**figures).order_by("pk")


def flagged_yet_counted(raters: list[RaterProgress]) -> int:
    return sum(bool(progress.flags) and not progress.rater.excluded for progress in raters)


def progress_table(study: Study, raters: list[RaterProgress]) -> Table:
    items, rows = study.items.count(), list[list[Cell]]()
    for panel in Panel:
        members = [progress for progress in raters if progress.rater.panel == panel]
        counted = [progress for progress in members if not progress.rater.excluded]
        answers = Counter(item for progress in counted for item in progress.answered)
        fewest, most = min(answers.values()) if 0 < len(answers) == items else 0, max(answers.values(), default=0)
        finished, excluded = sum(progress.is_finished for progress in members), len(members) - len(counted)
        each = str(most) if fewest == most else f"{fewest}–{most}"
        rows.append([str(panel.label), len(members), finished, excluded, answers.total(), each])
    columns = [_("Panel"), _("Began"), _("Finished"), _("Excluded"), _("Answers"), _("Answers for each title")]
    return Table(_("Progress"), columns, rows)


def raters_table(raters: list[RaterProgress]) -> Table:
    """For paying crowd workers. It undoes the pseudonyms, so it is no part of any other export."""
    columns = [_("Rater"), _("Panel"), _("Name or id"), _("Answered"), _("Of"), _("Completion code"), _("Flags")]
    rows: list[list[Cell]] = [
        [
            progress.rater.pseudonym,
            progress.rater.panel,
            progress.rater.name,
            len(progress.answered),
            progress.total,
            progress.rater.completion_code if progress.is_finished else "",
            "; ".join(progress.flags),
        ]
        for progress in raters
    ]
    return Table(_("Raters"), columns, rows)


@transaction.atomic
def set_excluded(*, by: User, rater: Rater, excluded: bool, reason: str) -> None:
    if excluded and not reason:
        raise Refusal(_("Give a reason for excluding %(rater)s. The report will state it.") % {"rater": rater})
    if Rater.objects.filter(pk=rater.pk, excluded=not excluded).update(excluded=excluded):
        rater.exclusions.create(excluded=excluded, reason=reason, by=by)
