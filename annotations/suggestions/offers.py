"""What a cataloger is shown of a painting's stored suggestions."""

from dataclasses import dataclass, field, replace
from typing import Any

from annotations.accounts.models import User
from annotations.collection.models import Painting, Tag
from annotations.collection.names import find_tags
from annotations.collection.provenance import Origin, Title, provenance, titled
from annotations.suggestions.models import HINT_VERSION, STARTER_VERSION, Decision, Suggestions, TagHint
from ml.engines import Subject
from ml.tags.vocabulary import name_forms
from ml.text import words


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
    def knows_manners(self) -> bool:
        return self.titles_version not in ("", STARTER_VERSION)

    def version_of_tag(self, label: str) -> str:
        return HINT_VERSION if label in self.hints else self.tags_version

    def as_accepted_titles(self, by: User) -> list[Title]:
        return [titled(text, provenance(Origin.ACCEPTED, by, self.titles_version)) for text in self.titles]


def offer_for(painting: Painting) -> Offer | None:
    """Leaves out the tags that the painting has or that someone has answered for it, under any of their names."""
    stored = Suggestions.objects.filter(painting=painting, image=painting.image_id).first()
    if stored is None:
        return None
    decided = Tag.objects.filter(pk__in=Decision.objects.standing().filter(painting=painting).values("tag"))
    answered = {form for tag in (*painting.tags.all(), *decided) for form in name_forms(tag.subject)}
    hinted = TagHint.objects.in_force().filter(painting=painting).select_related("tag__merged_into").order_by("tag")
    hints = {(hint.tag.merged_into or hint.tag).label: hint.evidence for hint in hinted}
    candidates = [*((label, True) for label in hints), *((tag["label"], tag["suggested"]) for tag in stored.tags)]
    existing = find_tags(label for label, _suggested in candidates)
    is_suggested: dict[str, bool] = {}
    for label, suggested in candidates:
        subject = existing[label].subject if label in existing else Subject(label)
        if answered.isdisjoint(name_forms(subject)):
            is_suggested.setdefault(subject.label, suggested)
    offer = Offer(
        image_id=stored.image_id,
        tags=[label for label, suggested in is_suggested.items() if suggested],
        more_tags=[label for label, suggested in is_suggested.items() if not suggested],
        titles_version=stored.titles_version,
        tags_version=stored.tags_version,
        hints={label: sentence for label, sentence in hints.items() if label in is_suggested},
    )
    return with_titles(offer, painting, stored.titles)


def with_titles(offer: Offer, painting: Painting, scored: list[dict[str, Any]]) -> Offer:
    """Adds those of some stored `ScoredTitle`s that the offer lacks."""
    offered = [words(text) for text in (*offer.titles, *offer.titles_it_has)]
    own = [words(title["text"]) for title in painting.titles]
    new = {title["text"]: title.get("borrowed_from") for title in scored if words(title["text"]) not in offered}
    present = set(Painting.objects.present().filter(pk__in=filter(None, new.values())).values_list("pk", flat=True))
    return replace(
        offer,
        titles=offer.titles + [text for text in new if words(text) not in own],
        titles_it_has=offer.titles_it_has + [text for text in new if words(text) in own],
        lenders=offer.lenders | {text: lender for text, lender in new.items() if lender in present},
    )
