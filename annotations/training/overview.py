"""Where each kind of model stands."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Count, Q

from annotations.collection.models import Revision
from annotations.jobs.models import Batch, Status
from annotations.jobs.overview import Summary, summaries
from annotations.suggestions.models import Decision, DecisionQuerySet, Kind, ModelVersion, Outcome, Promotion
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
class Standing:
    kind: str
    live: ModelVersion
    promotion: Promotion | None
    sidelined: ModelVersion | None  # promoted, but trained with another encoder
    training: ModelVersion | None
    progress: Summary | None
    policy: Policy | None

    @cached_property
    def decided_since(self) -> Counter[str]:
        """By outcome."""
        counts = Counter[str]()
        for (outcome, _name), count in _decided(self.kind, after=self.live.last_decision_id).items():
            counts[outcome] += count
        return counts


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


def receptions(kind: str) -> dict[str, Reception]:
    """By the version's name."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for (outcome, name), count in _decided(kind).items():
        if outcome != Outcome.OWN:
            counts[name][outcome] += count
        elif kind == Kind.TITLES:  # a tag that she types says nothing of the suggested ones
            counts[name][Outcome.REJECTED.value] += count
    return defaultdict(Reception, {name: Reception(**outcomes) for name, outcomes in counts.items()})


def _decided(kind: str, after: int = 0) -> Counter[tuple[str, str]]:
    """By outcome and version's name. One index gives them all, and the few that were undone are taken off."""
    chosen = Count("pk", filter=Q(tag__isnull=kind == Kind.TITLES, pk__gt=after))

    def tally(decisions: DecisionQuerySet) -> Counter[tuple[str, str]]:
        rows = decisions.values_list("outcome", "model_version").annotate(count=chosen)
        return Counter({(outcome, name): count for outcome, name, count in rows})

    undone = Decision.objects.filter(revision__in=Revision.objects.filter(undone=True))
    return tally(Decision.objects.all()) - tally(undone)
