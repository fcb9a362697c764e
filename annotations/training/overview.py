"""Where each kind of model stands."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Count, Q

from annotations.collection.models import Revision
from annotations.jobs.models import Batch, Status
from annotations.jobs.overview import Summary, summaries
from annotations.suggestions.models import Decision, Kind, ModelVersion, Outcome, Promotion
from annotations.suggestions.versions import is_usable, last_promotion, live_version
from annotations.training.models import Policy
from annotations.training.services import unfinished_version


@dataclass(frozen=True)
class Reception:
    """What catalogers did with a version's suggestions. Writing her own title rejects the five."""

    accepted: int = 0
    edited: int = 0
    rejected: int = 0

    @property
    def total(self) -> int:
        return self.accepted + self.edited + self.rejected


@dataclass(frozen=True)
class Answers:
    """The decisions of one kind that stand."""

    receptions: dict[str, Reception]  # by the version's name
    since: Counter[str]  # by outcome, those that the live version has not learnt from


@dataclass(frozen=True)
class Standing:
    kind: str
    live: ModelVersion
    promotion: Promotion | None
    sidelined: ModelVersion | None  # promoted, but trained with another encoder
    training: ModelVersion | None
    progress: Summary | None
    policy: Policy | None

    @cached_property
    def answers(self) -> Answers:
        return answers_to(self.kind)


def standing(kind: str) -> Standing:
    live, promotion, training = live_version(kind), last_promotion(kind), unfinished_version(kind)
    progress = None
    if training and training.job and training.job.status != Status.CANCELLED:
        (progress,) = summaries(Batch.objects.filter(pk=training.job.batch_id))
    return Standing(
        kind=kind,
        live=live,
        promotion=promotion,
        sidelined=promotion.version if promotion and not is_usable(promotion.version) else None,
        training=training if progress else None,
        progress=progress,
        policy=Policy.objects.filter(kind=kind).first(),
    )


def answers_to(kind: str) -> Answers:
    """One pass over an index counts them all, and the few that were undone are taken off."""
    of_its_kind, is_new = Q(tag__isnull=kind == Kind.TITLES), Q(pk__gt=live_version(kind).last_decision_id)
    counts = {"count": Count("pk", filter=of_its_kind), "new": Count("pk", filter=of_its_kind & is_new)}
    undone = Decision.objects.filter(revision__in=Revision.objects.filter(undone=True))
    by_version, since = defaultdict[str, Counter[str]](Counter), Counter[str]()
    for decisions, sign in ((Decision.objects.all(), 1), (undone, -1)):
        for outcome, name, count, new in decisions.values_list("outcome", "model_version").annotate(**counts):
            since[outcome] += sign * new
            if outcome != Outcome.OWN:
                by_version[name][outcome] += sign * count
            elif kind == Kind.TITLES:  # a tag that she types says nothing of the suggested ones
                by_version[name][Outcome.REJECTED.value] += sign * count
    receptions = {name: Reception(**outcomes) for name, outcomes in by_version.items() if outcomes.total()}
    return Answers(defaultdict(Reception, receptions), +since)
