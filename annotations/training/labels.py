"""What the catalogue and the catalogers' decisions say of each painting, as something to learn from."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from django.db.models import F
from django.db.models.functions import Coalesce

from annotations.collection.models import PaintingQuerySet, PaintingTag
from annotations.collection.provenance import Origin, Title
from annotations.suggestions.models import Decision, Kind, Outcome
from annotations.suggestions.pipeline import illustrated
from ml.titles.cleaning import is_placeholder


@dataclass(frozen=True)
class Labels:
    references: list[str] = field(default_factory=list)  # titles or tags that both train and score
    accepted: list[str] = field(default_factory=list)  # titles in a model's own words, which only train
    rejected: list[str] = field(default_factory=list)  # tags


def labels_of(kind: str, paintings: PaintingQuerySet | None = None) -> Iterator[tuple[int, Labels]]:
    """Those of `paintings` (default: all with a picture) that have any."""
    paintings = illustrated() if paintings is None else paintings
    return _titles(paintings) if kind == Kind.TITLES else _tags(paintings)


def title_labels(titles: list[Title]) -> Labels:
    # An imported alternative is as often a translation or a former title as another good one.
    chosen = [*titles[:1], *(title for title in titles[1:] if title["origin"] != Origin.IMPORT)]
    usable = [title for title in chosen if not is_placeholder(title["text"])]
    return Labels(
        references=[title["text"] for title in usable if title["origin"] != Origin.ACCEPTED],
        accepted=[title["text"] for title in usable if title["origin"] == Origin.ACCEPTED],
    )


def _titles(paintings: PaintingQuerySet) -> Iterator[tuple[int, Labels]]:
    for pk, titles in paintings.values_list("pk", "titles"):
        labels = title_labels(titles)
        if labels.references or labels.accepted:
            yield pk, labels


def _tags(paintings: PaintingQuerySet) -> Iterator[tuple[int, Labels]]:
    found: dict[int, Labels] = defaultdict(Labels)
    links = PaintingTag.objects.filter(painting__in=paintings).order_by("tag")
    for pk, label in links.values_list("painting", "tag__label"):
        found[pk].references.append(label)
    rejections = Decision.objects.standing().about(Kind.TAGS).filter(outcome=Outcome.REJECTED, painting__in=paintings)
    of_this_picture = rejections.filter(image=F("painting__image")).order_by("tag")
    for pk, label in of_this_picture.values_list("painting", Coalesce("tag__merged_into__label", "tag__label")):
        if label not in (*found[pk].references, *found[pk].rejected):
            found[pk].rejected.append(label)
    return iter(found.items())
