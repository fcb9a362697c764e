"""What catalogers do with the proposals."""

from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from annotations.accounts.models import User
from annotations.collection.models import Painting, PaintingTag, Revision, Tag
from annotations.collection.names import find_tags, vocabulary_among
from annotations.collection.undo import undo
from annotations.collection.vocabulary import add_tag, merge_tags, remove_tag
from annotations.core.batches import batched
from annotations.core.errors import Refusal
from annotations.core.text import one_line
from annotations.discovery.models import AnyProposal, Candidate, MergeProposal, Proposal, ProposalQuerySet
from annotations.suggestions.models import Decision, TagHint


@transaction.atomic
def approve(*, by: User, candidate_id: int, label: str) -> None:
    """Adds the tag, unless the vocabulary has that name, and offers it. No painting gets it before a review."""
    candidate = _undecided(Candidate.objects.all(), candidate_id)
    label = one_line(label)
    if not label:
        raise Refusal(_("The tag needs a label."))
    known = find_tags([label]).get(label)
    is_new = known is None or not vocabulary_among([known.pk])
    if is_new:
        add_tag(by=by, label=label)
    tag = find_tags([label])[label]
    _decide(candidate, by, tag=tag, added_the_tag=is_new)
    renew_offers(tag)


@transaction.atomic
def renew_offers(tag: Tag) -> None:
    """On each painting whose description has a phrase that was approved as this tag, unless it has an answer."""
    tag = tag.merged_into or tag
    same = [tag, *tag.merged_tags.all()]
    TagHint.objects.filter(tag__in=same).delete()
    answered = Decision.objects.standing().filter(tag__in=same).values("painting")
    tagged = PaintingTag.objects.filter(tag=tag).values("painting")
    lacking = Painting.objects.present().exclude(pk__in=tagged).exclude(pk__in=answered).values_list("pk", flat=True)
    approved = Candidate.objects.accepted().filter(tag__in=same).values_list("evidence", flat=True)
    sentences = {int(pk): sentence for evidence in approved for pk, sentence in evidence.items()}
    for some in batched(sentences):
        hints = [TagHint(painting_id=pk, tag=tag, evidence=sentences[pk]) for pk in lacking.filter(pk__in=some)]
        TagHint.objects.bulk_create(hints, ignore_conflicts=True)


@transaction.atomic
def merge(*, by: User, proposal_id: int, survivor_id: int) -> None:
    proposal = _undecided(MergeProposal.objects.all(), proposal_id)
    pair = [proposal.first_id, proposal.second_id]
    if survivor_id not in pair:
        raise Refusal(_("Choose the label to keep."))
    _decide(proposal, by, change=merge_tags(by=by, into_id=survivor_id, tag_ids=pair))


@transaction.atomic
def dismiss(*, by: User, proposals: ProposalQuerySet[Any], proposal_id: int) -> None:
    """No later run proposes it again."""
    _decide(_undecided(proposals, proposal_id), by, dismissed=True)


@transaction.atomic
def reopen_candidate(*, by: User, candidate_id: int) -> None:
    """Withdraws its offers. A tag that it added goes too, unless a painting or another candidate has it by now."""
    candidate = _locked(Candidate.objects.all(), candidate_id)
    tag, added_it = candidate.tag, candidate.added_the_tag
    _decide(candidate, None, dismissed=False, tag=None, added_the_tag=False)
    if tag is None:
        return
    renew_offers(tag)
    untouched = Tag.objects.in_use().filter(pk=tag.pk, links=None, synonyms=[], uri="")
    if added_it and untouched.exists() and not Candidate.objects.filter(tag=tag).exists():
        remove_tag(by=by, tag_id=tag.pk)


@transaction.atomic
def reopen_merge(*, by: User, proposal_id: int) -> None:
    proposal = _locked(MergeProposal.objects.all(), proposal_id)
    if MergeProposal.objects.accepted().filter(pk=proposal_id).exists():
        undo(by=by, revisions=Revision.objects.filter(change=proposal.change))
    _decide(proposal, None, dismissed=False, change=None)


def _locked(proposals: ProposalQuerySet[AnyProposal], pk: int) -> AnyProposal:
    if proposal := proposals.select_for_update().filter(pk=pk).first():
        return proposal
    raise Refusal(_("A later search has withdrawn this proposal."))


def _undecided(proposals: ProposalQuerySet[AnyProposal], pk: int) -> AnyProposal:
    proposal = _locked(proposals, pk)
    if proposals.decided().filter(pk=pk).exists():
        raise Refusal(_("%(who)s has decided this already. Nothing was changed.") % {"who": proposal.decided_by})
    return proposal


def _decide(proposal: Proposal, by: User | None, **values: Any) -> None:
    values |= {"decided_by": by, "decided_at": timezone.now() if by else None}
    for field, value in values.items():
        setattr(proposal, field, value)
    proposal.save(update_fields=list(values))
