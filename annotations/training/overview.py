"""Where each kind of model stands."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from django.db.models import Count

from annotations.jobs.models import Batch, Status
from annotations.jobs.overview import Summary, summaries
from annotations.suggestions.models import Decision, ModelVersion, Outcome, Promotion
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
    decided_since: dict[str, int]  # by outcome
    training: ModelVersion | None
    progress: Summary | None
    policy: Policy | None


def standing(kind: str) -> Standing:
    live, promotion, training = live_version(kind), last_promotion(kind), unfinished_version(kind)
    progress = None
    if training and training.job and training.job.status != Status.CANCELLED:
        (progress,) = summaries(Batch.objects.filter(pk=training.job.batch_id))
    since = Decision.objects.standing().about(kind).filter(pk__gt=live.last_decision_id)
    return Standing(
        kind=kind,
        live=live,
        promotion=promotion,
        sidelined=promotion.version if promotion and not is_usable(promotion.version) else None,
        decided_since=dict(since.values_list("outcome").annotate(Count("pk"))),
        training=training if progress else None,
        progress=progress,
        policy=Policy.objects.filter(kind=kind).first(),
    )


def receptions(kind: str) -> dict[str, Reception]:
    """By the version's name."""
    # A tag that she types says nothing of the suggested ones.
    answers = Decision.objects.standing().about(kind).exclude(outcome=Outcome.OWN, tag__isnull=False)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for name, outcome, count in answers.values_list("model_version", "outcome").annotate(Count("pk")):
        counts[name][Outcome.REJECTED.value if outcome == Outcome.OWN else outcome] += count
    return defaultdict(Reception, {name: Reception(**outcomes) for name, outcomes in counts.items()})
