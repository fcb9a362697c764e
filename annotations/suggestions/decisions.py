"""A cataloger's answers: the only way that a suggestion enters the catalogue."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotations.accounts.models import User
from annotations.collection.history import locked_at_version, recording
from annotations.collection.models import Action, Change, Painting, Revision
from annotations.collection.names import tag_ids
from annotations.collection.prepared import first, prepared
from annotations.collection.provenance import Origin, Provenance, provenance, retitled
from annotations.suggestions.models import BY_TAG_VERSION, HINT_VERSION, Decision, Outcome, TagHint
from annotations.suggestions.offers import Offer
from annotations.suggestions.signals import decided
from ml.text import words

_ORIGINS = {Outcome.ACCEPTED: Origin.ACCEPTED, Outcome.EDITED: Origin.EDITED, Outcome.OWN: Origin.PERSON}


@dataclass(frozen=True)
class Verdict:
    picked_title: str = ""  # the suggestion that `title` began as
    title: str = ""
    make_primary: bool = False
    accepted_tags: Sequence[str] = ()
    rejected_tags: Sequence[str] = ()
    own_tags: Sequence[str] = ()


def decide(*, by: User, painting_id: int, version: int, offer: Offer, verdict: Verdict) -> Change:
    """`offer` is what the cataloger saw, which a worker may have replaced since."""
    with recording(Change(action=Action.REVIEW, user=by)) as ledger:
        painting = locked_at_version(Painting, painting_id, version)
        decisions = _tag_decisions(offer, verdict)
        values: dict[str, Any] = {
            "reviewed": True,
            "tags": {d.tag_id: _source(d, by) for d in decisions if d.outcome != Outcome.REJECTED},
        }
        if on_title := _title_decision(offer, verdict):
            decisions.append(on_title)
            if verdict.title:
                texts = [title["text"] for title in painting.titles]
                texts = [verdict.title, *texts] if verdict.make_primary else [*texts, verdict.title]
                values["titles"] = retitled(painting.titles, texts, _source(on_title, by))
        revision = ledger.revise_or_note(painting, values)
        for decision in decisions:
            decision.revision, decision.painting, decision.image_id = revision, painting, painting.image_id
        Decision.objects.bulk_create(decisions)
    decided.send(Decision)
    return ledger.change


def decide_tag(*, by: User, label: str, accepted: Collection[int], rejected: Collection[int]) -> Change:
    """One tag on many paintings. Those that someone has given it meanwhile are left as they are."""
    note = _("%(tag)s (%(accepted)s tagged, %(rejected)s rejected)")
    note %= {"tag": label, "accepted": len(accepted), "rejected": len(rejected)}
    with recording(Change(action=Action.REVIEW_TAG, user=by, note=note)) as ledger:
        tag_id = tag_ids([label])[label]
        paintings = Painting.objects.present().filter(pk__in=[*accepted, *rejected]).exclude(tags=tag_id)
        decisions = []
        hinted = set(TagHint.objects.of_tag(tag_id).filter(painting__in=paintings).values_list("painting", flat=True))
        for painting in paintings.select_for_update().order_by("pk"):
            outcome = Outcome.ACCEPTED if painting.pk in accepted else Outcome.REJECTED
            decision = Decision(
                painting=painting,
                image_id=painting.image_id,
                tag_id=tag_id,
                outcome=outcome,
                model_version=HINT_VERSION if painting.pk in hinted else BY_TAG_VERSION,
            )
            tags = {tag_id: _source(decision, by)} if painting.pk in accepted else {}
            decision.revision = ledger.revise_or_note(painting, {"tags": tags})
            decisions.append(decision)
        Decision.objects.bulk_create(decisions)
    decided.send(Decision)
    return ledger.change


def undone_verdict(*, painting: Painting, by: User, offer: Offer) -> Verdict:
    """What she answered before an undo, so that mending one slip does not mean answering everything again."""
    revision = first(_last_review(painting.pk, by.pk))
    if revision is None or not revision.undone:
        return Verdict()
    decisions = list(revision.decisions.select_related("tag"))
    on_title = next((decision for decision in decisions if decision.tag is None), Decision())
    rejected = [d.tag.label for d in decisions if d.tag and d.outcome == Outcome.REJECTED]
    added = [d.tag.label for d in decisions if d.tag and d.outcome != Outcome.REJECTED]
    offered = {*offer.tags, *offer.more_tags}
    return Verdict(
        picked_title=on_title.suggested_title if on_title.title else "",
        title=on_title.title,
        make_primary=any(title["text"] == on_title.title for title in revision.after.get("titles", [])[:1]),
        accepted_tags=[label for label in added if label in offered],
        rejected_tags=rejected,
        own_tags=[label for label in added if label not in offered],
    )


@prepared
def _last_review(painting: int, by: int) -> QuerySet[Revision]:
    return Revision.objects.filter(painting=painting, change__action=Action.REVIEW, change__user=by).order_by("-pk")[:1]


def _title_decision(offer: Offer, verdict: Verdict) -> Decision | None:
    if not verdict.title:
        # Where the model named the title that the painting has, wanting no other is no rejection.
        if offer.titles_it_has or not offer.titles:
            return None
        return Decision(outcome=Outcome.REJECTED, model_version=offer.titles_version, suggested_title=offer.titles[0])
    # However they got into the field, and in whatever case, these are the model's words.
    if same := next((text for text in offer.titles if words(text) == words(verdict.title)), None):
        outcome, suggested = Outcome.ACCEPTED, same
    elif verdict.picked_title:
        outcome, suggested = Outcome.EDITED, verdict.picked_title
    else:
        outcome, suggested = Outcome.OWN, ""
    return Decision(outcome=outcome, model_version=offer.titles_version, suggested_title=suggested, title=verdict.title)


def _tag_decisions(offer: Offer, verdict: Verdict) -> list[Decision]:
    # Where two answers name one tag, the later in this list holds: typing a tag outweighs rejecting it.
    answers = [
        *((label, Outcome.REJECTED) for label in verdict.rejected_tags),
        *((label, Outcome.OWN) for label in verdict.own_tags),
        *((label, Outcome.ACCEPTED) for label in verdict.accepted_tags),
    ]
    ids = tag_ids(label for label, _outcome in reversed(answers))
    answered = {ids[label]: (outcome, offer.version_of_tag(label)) for label, outcome in answers}
    return [
        Decision(tag_id=tag, outcome=outcome, model_version=version) for tag, (outcome, version) in answered.items()
    ]


def _source(decision: Decision, by: User) -> Provenance:
    origin = _ORIGINS[Outcome(decision.outcome)]
    return provenance(origin, by, "" if origin == Origin.PERSON else decision.model_version)
