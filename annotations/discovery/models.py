from typing import Self, TypeVar

from django.conf import settings
from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotations.collection.models import MAX_NAME_LENGTH, Change, Revision, Tag


class Part(models.TextChoices):
    CANDIDATES = "candidates", _("Candidate tags")
    MERGES = "merges", _("Merge proposals")
    WORDS = "words", _("Frequent words")
    EXPERIMENTS = "experiments", _("Experiments")


class RunQuerySet(models.QuerySet["Run"]):
    def succeeded(self) -> Self:
        return self.filter(finished_at__isnull=False, refusal="")


class Run(models.Model):
    """One request to a worker. Of each part, only the latest and the latest that succeeded are kept."""

    part = models.CharField(max_length=20, choices=Part)
    options = models.JSONField(default=dict)
    requested_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)
    refusal = models.TextField(blank=True)
    results = models.JSONField(default=dict)
    reconstructions = models.BinaryField(default=b"")  # a small PNG, from the experiments

    objects = RunQuerySet.as_manager()

    def __str__(self) -> str:
        return self.get_part_display()


class Proposal(models.Model):
    """Discovery proposes and people decide. A later run replaces only what is undecided."""

    dismissed = models.BooleanField(default=False)
    decided_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    decided_at = models.DateTimeField(null=True)

    is_accepted: bool  # from `with_state`

    class Meta:
        abstract = True


AnyProposal = TypeVar("AnyProposal", bound=Proposal)


class ProposalQuerySet(models.QuerySet[AnyProposal]):
    """An acceptance holds while the catalogue bears it out, so an undo on the history page opens the proposal again."""

    def acceptance(self) -> Exists:
        raise NotImplementedError

    def with_state(self) -> Self:
        return self.annotate(is_accepted=self.acceptance())

    def accepted(self) -> Self:
        return self.filter(self.acceptance(), dismissed=False)

    def decided(self) -> Self:
        return self.filter(self.acceptance() | Q(dismissed=True))

    def undecided(self) -> Self:
        return self.filter(~self.acceptance(), dismissed=False)


class CandidateQuerySet(ProposalQuerySet["Candidate"]):
    def acceptance(self) -> Exists:
        tag = Tag.objects.filter(pk=OuterRef("tag"))
        return Exists(tag.in_use() | tag.exclude(merged_into=None))


def key_of(lemmas: frozenset[str]) -> str:
    return " ".join(sorted(lemmas))


class Candidate(Proposal):
    key = models.CharField(max_length=MAX_NAME_LENGTH, unique=True)  # the same in every search, however it is worded
    label = models.CharField(max_length=MAX_NAME_LENGTH)
    visibility = models.FloatField()
    learnt = models.FloatField()
    named = models.FloatField()
    painting_count = models.PositiveIntegerField()
    examples = models.JSONField()  # pairs of a painting's key and its `Quotation`
    evidence = models.JSONField()  # the sentence, by the key of each painting whose description has the phrase

    tag = models.ForeignKey(Tag, models.PROTECT, null=True, related_name="+")  # once approved
    added_the_tag = models.BooleanField(default=False)

    objects = CandidateQuerySet.as_manager()

    def __str__(self) -> str:
        return self.label

    @property
    def lemmas(self) -> frozenset[str]:
        return frozenset(self.key.split())


class MergeProposalQuerySet(ProposalQuerySet["MergeProposal"]):
    def acceptance(self) -> Exists:
        return Exists(Revision.objects.filter(change=OuterRef("change"), undone=False))

    def possible(self) -> Self:
        """Not those of which another merge or a removal has taken a tag away."""
        both = [Exists(Tag.objects.in_use().filter(pk=OuterRef(side))) for side in ("first", "second")]
        return self.filter(self.acceptance() | Q(*both))


class MergeProposal(Proposal):
    first = models.ForeignKey(Tag, models.CASCADE, related_name="+")  # the one with the lower key
    second = models.ForeignKey(Tag, models.CASCADE, related_name="+")
    likeness = models.FloatField()
    is_spelling = models.BooleanField()
    examples = models.JSONField()  # keys of paintings, for each of the two
    change = models.ForeignKey(Change, models.SET_NULL, null=True, related_name="+")  # once merged

    objects = MergeProposalQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["first", "second"], name="one_proposal_per_pair")]

    def __str__(self) -> str:
        return f"{self.first} / {self.second}"
