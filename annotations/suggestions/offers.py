"""What a cataloger is shown of a painting's stored suggestions."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from django.db.models import QuerySet

from annotations.accounts.models import User
from annotations.collection.models import Painting, PaintingTag
from annotations.collection.names import find_tags
from annotations.collection.prepared import prepared
from annotations.collection.provenance import Origin, Title, provenance, titled
from annotations.suggestions.models import HINT_VERSION, STARTER_VERSION, Decision, Kind, Suggestions, TagHint
from ml.engines import Subject
from ml.tags.vocabulary import name_forms
from ml.text import words

StoredTitle = dict[str, Any]  # a `ScoredTitle` as JSON


@dataclass(frozen=True)
class Offer:
    image_id: int | None
    titles: list[str] = field(default_factory=list)
    titles_it_has: list[str] = field(default_factory=list)  # suggested too, so there is nothing to decide
    tags: list[str] = field(default_factory=list)
    more_tags: list[str] = field(default_factory=list)  # less likely, and one click away
    titles_version: str = ""
    tags_version: str = ""
    lenders: dict[str, int] = field(default_factory=dict)  # the paintings that borrowed titles come from
    hints: dict[str, str] = field(default_factory=dict)  # for the tags that a description prompted, its sentence

    @property
    def title_choices(self) -> list[tuple[str, int | None]]:
        return [(text, self.lenders.get(text)) for text in self.titles]

    @property
    def tag_choices(self) -> list[tuple[str, str]]:
        return [(label, self.hints.get(label, "")) for label in self.tags]

    @property
    def more_tag_choices(self) -> list[tuple[str, str]]:
        return [(label, "") for label in self.more_tags]

    @property
    def knows_manners(self) -> bool:
        return self.titles_version not in ("", STARTER_VERSION)

    def version_of_tag(self, label: str) -> str:
        return HINT_VERSION if label in self.hints else self.tags_version

    def as_accepted_titles(self, by: User) -> list[Title]:
        return [titled(text, provenance(Origin.ACCEPTED, by, self.titles_version)) for text in self.titles]


def offer_for(painting: Painting) -> Offer | None:
    return offers_for([painting]).get(painting.pk)


def offers_for(paintings: Iterable[Painting]) -> dict[int, Offer]:
    """By painting, for those of one batch that have suggestions.

    Leaves out the tags that a painting has or that someone has answered for it, under any of their names.
    """
    by_pk = {painting.pk: painting for painting in paintings}
    stored = {s.pk: s for s in _stored(by_pk) if s.image_id == by_pk[s.pk].image_id}
    answered, hints = _answered(stored), _hints(stored)
    labels = {tag["label"] for s in stored.values() for tag in s.tags}.union(*hints.values())
    subjects = {label: Subject(label) for label in labels} | {n: tag.subject for n, tag in find_tags(labels).items()}
    forms = {label: name_forms(subject) for label, subject in subjects.items()}
    lenders = _present_lenders(title for s in stored.values() for title in s.titles)
    offers = {}
    for pk, suggestions in stored.items():
        is_suggested: dict[str, bool] = {}
        hinted = ((label, True) for label in hints[pk])
        for label, suggested in (*hinted, *((tag["label"], tag["suggested"]) for tag in suggestions.tags)):
            if answered[pk].isdisjoint(forms[label]):
                is_suggested.setdefault(subjects[label].label, suggested)
        offer = Offer(
            image_id=suggestions.image_id,
            tags=[label for label, suggested in is_suggested.items() if suggested],
            more_tags=[label for label, suggested in is_suggested.items() if not suggested],
            titles_version=suggestions.titles_version,
            tags_version=suggestions.tags_version,
            hints={label: sentence for label, sentence in hints[pk].items() if label in is_suggested},
        )
        offers[pk] = _with_titles(offer, by_pk[pk], suggestions.titles, lenders)
    return offers


def with_titles(offer: Offer, painting: Painting, scored: list[StoredTitle]) -> Offer:
    """Adds those that the offer lacks."""
    return _with_titles(offer, painting, scored, _present_lenders(scored))


def _with_titles(offer: Offer, painting: Painting, scored: list[StoredTitle], present: set[int]) -> Offer:
    offered = [words(text) for text in (*offer.titles, *offer.titles_it_has)]
    own = [words(title["text"]) for title in painting.titles]
    new = {title["text"]: title.get("borrowed_from") for title in scored if words(title["text"]) not in offered}
    return replace(
        offer,
        titles=offer.titles + [text for text in new if words(text) not in own],
        titles_it_has=offer.titles_it_has + [text for text in new if words(text) in own],
        lenders=offer.lenders | {text: lender for text, lender in new.items() if lender in present},
    )


def _present_lenders(scored: Iterable[StoredTitle]) -> set[int]:
    return set(_present({lender for title in scored if (lender := title.get("borrowed_from"))}))


def _answered(painting_ids: Collection[int]) -> dict[int, set[str]]:
    """Every name of the tags that each has, or that someone has decided on for it."""
    answered: dict[int, set[str]] = defaultdict(set)
    for painting_id, label, synonyms in (*_tags_had(painting_ids), *_tags_decided(painting_ids)):
        answered[painting_id] |= name_forms(Subject(label, tuple(synonyms)))
    return answered


def _hints(painting_ids: Collection[int]) -> dict[int, dict[str, str]]:
    hints: dict[int, dict[str, str]] = defaultdict(dict)
    for hint in _hints_in_force(painting_ids):
        hints[hint.painting_id][(hint.tag.merged_into or hint.tag).label] = hint.evidence
    return hints


@prepared
def _stored(paintings: Collection[int]) -> QuerySet[Suggestions]:
    return Suggestions.objects.filter(painting__in=paintings)


@prepared
def _present(paintings: Collection[int]) -> QuerySet[Painting, int]:
    return Painting.objects.present().filter(pk__in=paintings).values_list("pk", flat=True)


@prepared
def _tags_had(paintings: Collection[int]) -> QuerySet[Any, Any]:
    return PaintingTag.objects.filter(painting__in=paintings).values_list("painting", "tag__label", "tag__synonyms")


@prepared
def _tags_decided(paintings: Collection[int]) -> QuerySet[Any, Any]:
    decisions = Decision.objects.standing().about(Kind.TAGS).filter(painting__in=paintings)
    return decisions.values_list("painting", "tag__label", "tag__synonyms")


@prepared
def _hints_in_force(paintings: Collection[int]) -> QuerySet[TagHint]:
    return TagHint.objects.in_force().filter(painting__in=paintings).select_related("tag__merged_into").order_by("tag")
