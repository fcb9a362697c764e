"""What a cataloger is shown of a painting's stored suggestions."""

from dataclasses import dataclass, field

from annotations.accounts.models import User
from annotations.collection.models import Painting, Tag
from annotations.collection.names import find_tags
from annotations.collection.provenance import Origin, Title, provenance, titled
from annotations.suggestions.models import Decision, Suggestions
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

    def as_accepted_titles(self, by: User) -> list[Title]:
        return [titled(text, provenance(Origin.ACCEPTED, by, self.titles_version)) for text in self.titles]


def offer_for(painting: Painting) -> Offer | None:
    """Leaves out the tags that the painting has or that someone has answered for it, under any of their names."""
    stored = Suggestions.objects.filter(painting=painting, image=painting.image_id).first()
    if stored is None:
        return None
    decided = Tag.objects.filter(pk__in=Decision.objects.standing().filter(painting=painting).values("tag"))
    answered = {form for tag in (*painting.tags.all(), *decided) for form in name_forms(tag.subject)}
    existing = find_tags(tag["label"] for tag in stored.tags)
    is_suggested: dict[str, bool] = {}
    for scored in stored.tags:
        subject = existing[scored["label"]].subject if scored["label"] in existing else Subject(scored["label"])
        if answered.isdisjoint(name_forms(subject)):
            is_suggested.setdefault(subject.label, scored["suggested"])
    own_titles = [words(title["text"]) for title in painting.titles]
    titles = [title["text"] for title in stored.titles]
    return Offer(
        image_id=stored.image_id,
        titles=[text for text in titles if words(text) not in own_titles],
        titles_it_has=[text for text in titles if words(text) in own_titles],
        tags=[label for label, suggested in is_suggested.items() if suggested],
        more_tags=[label for label, suggested in is_suggested.items() if not suggested],
        titles_version=stored.titles_version,
        tags_version=stored.tags_version,
    )
