"""What a cataloger is shown of a painting's stored suggestions."""

from dataclasses import dataclass

from annotations.collection.models import Painting
from annotations.collection.names import find_tags
from annotations.suggestions.models import Decision, Suggestions
from ml.text import words


@dataclass(frozen=True)
class Offer:
    titles: list[str]
    titles_it_has: list[str]  # suggested too, so there is nothing to decide
    tags: list[str]
    more_tags: list[str]  # less likely, and one click away
    titles_version: str
    tags_version: str


def offer_for(painting: Painting) -> Offer | None:
    """Leaves out the tags that the painting has, and those that were rejected for it."""
    stored = Suggestions.objects.filter(painting=painting, image=painting.image_id).first()
    if stored is None:
        return None
    answered = {
        *painting.tag_links.values_list("tag", flat=True),
        *Decision.objects.rejected_tags().filter(painting=painting).values_list("tag", flat=True),
    }
    existing = find_tags(tag["label"] for tag in stored.tags)
    is_suggested: dict[str, bool] = {}
    for scored in stored.tags:
        tag = existing.get(scored["label"])
        if tag is None or tag.pk not in answered:
            is_suggested.setdefault(tag.label if tag else scored["label"], scored["suggested"])
    own_titles = [words(title["text"]) for title in painting.titles]
    titles = [title["text"] for title in stored.titles]
    return Offer(
        titles=[text for text in titles if words(text) not in own_titles],
        titles_it_has=[text for text in titles if words(text) in own_titles],
        tags=[label for label, suggested in is_suggested.items() if suggested],
        more_tags=[label for label, suggested in is_suggested.items() if not suggested],
        titles_version=stored.titles_version,
        tags_version=stored.tags_version,
    )
