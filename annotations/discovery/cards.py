"""Proposals with all that their rows show, in a fixed number of queries."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db.models import Count, Exists, OuterRef
from django.db.models.functions import Coalesce

from annotations.collection.models import Painting, PaintingTag, Tag
from annotations.collection.names import find_tags, tag_key, vocabulary_among
from annotations.collection.vocabulary import painting_counts
from annotations.discovery.models import Candidate, MergeProposal, ProposalQuerySet
from annotations.suggestions.models import Decision, TagHint
from ml.tags.vocabulary import plural

EXAMPLES = 4
EXAMPLES_PER_SIDE = 3


@dataclass(frozen=True)
class CandidateCard:
    proposal: Candidate
    examples: list[tuple[Painting, list[str]]]  # each with its quotation
    tag: Tag | None  # the one that it became, or one of the same name that the vocabulary has
    offers: int


@dataclass(frozen=True)
class Side:
    tag: Tag
    count: int
    paintings: list[Painting]


@dataclass(frozen=True)
class MergeCard:
    proposal: MergeProposal
    sides: list[Side]  # the commoner tag first


def listed_candidates() -> ProposalQuerySet[Candidate]:
    rows = Candidate.objects.with_state().select_related("tag__merged_into", "decided_by")
    return rows.defer("evidence").order_by("-visibility", "pk")


def listed_merges() -> ProposalQuerySet[MergeProposal]:
    rows = MergeProposal.objects.with_state().select_related("first", "second", "change", "decided_by")
    return rows.order_by("-likeness", "pk")


def candidate_cards(candidates: Sequence[Candidate]) -> list[CandidateCard]:
    paintings = _paintings(pk for candidate in candidates for pk, _quotation in candidate.examples)
    # "boats" should join "Boat" rather than stand beside it.
    forms = {each: [each.label, plural(tag_key(each.label)), each.key] for each in candidates}
    named = find_tags(form for its_forms in forms.values() for form in its_forms)
    in_use = vocabulary_among(tag.pk for tag in named.values())
    named = {form: tag for form, tag in named.items() if tag.pk in in_use}

    def tag_of(candidate: Candidate) -> Tag | None:
        if candidate.tag and candidate.is_accepted:
            return candidate.tag.merged_into or candidate.tag
        key = tag_key(candidate.label)
        return next((named[form] for form in forms[candidate] if form in named and _is_form_of(form, key)), None)

    tags = {candidate: tag_of(candidate) for candidate in candidates}
    offers = _open_offers([tag for tag in tags.values() if tag])
    return [
        CandidateCard(
            candidate,
            [(paintings[pk], quotation) for pk, quotation in candidate.examples if pk in paintings][:EXAMPLES],
            tag,
            offers.get(tag.pk, 0) if tag else 0,
        )
        for candidate, tag in tags.items()
    ]


def merge_cards(proposals: Sequence[MergeProposal]) -> list[MergeCard]:
    paintings = _paintings(pk for proposal in proposals for side in proposal.examples for pk in side)
    counts = painting_counts(
        PaintingTag.objects.filter(tag__in=[tag for each in proposals for tag in (each.first, each.second)])
    )

    def sides(proposal: MergeProposal) -> Iterable[Side]:
        for tag, keys in zip((proposal.first, proposal.second), proposal.examples, strict=True):
            yield Side(tag, counts[tag.pk], [paintings[pk] for pk in keys if pk in paintings][:EXAMPLES_PER_SIDE])

    return [MergeCard(proposal, sorted(sides(proposal), key=lambda side: -side.count)) for proposal in proposals]


def _open_offers(tags: Sequence[Tag]) -> dict[int, int]:
    surviving = Coalesce("tag__merged_into", "tag")
    answers = Decision.objects.standing().alias(surviving=surviving)
    answered = answers.filter(painting=OuterRef("painting"), surviving=OuterRef("surviving"))
    hints = TagHint.objects.annotate(surviving=surviving).filter(~Exists(answered), surviving__in=[t.pk for t in tags])
    return dict(hints.values_list("surviving").annotate(Count("painting", distinct=True)))


def _is_form_of(form: str, key: str) -> bool:
    """A lemma may be another word altogether, as "paint" is to "painting"."""
    return key in (tag_key(form), plural(tag_key(form))) or form == plural(key)


def _paintings(keys: Iterable[int]) -> dict[int, Painting]:
    return Painting.objects.present().for_cards().in_bulk(set(keys))
