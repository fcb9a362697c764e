"""What the catalogue and the catalogers' decisions say of each painting, as something to learn from."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from django.db.models import Exists, F, OuterRef
from django.db.models.functions import Coalesce

from annotations.collection.models import PaintingQuerySet, PaintingTag
from annotations.collection.provenance import Origin, Title
from annotations.suggestions.models import Decision, DecisionQuerySet, Kind, Outcome
from annotations.suggestions.pipeline import illustrated
from ml.titles.cleaning import is_placeholder

_TAUGHT_FIRST: dict[str, int] = {Origin.PERSON: 0, Origin.EDITED: 0, Origin.IMPORT: 1, Origin.ACCEPTED: 2}


@dataclass(frozen=True)
class Labels:
    references: list[str] = field(default_factory=list)  # the titles or tags that suggestions are scored against
    taught: str = ""  # the one title that trains, since a painting's second would make it its own neighbour
    rejected: list[str] = field(default_factory=list)  # tags


def labels_of(kind: str, paintings: PaintingQuerySet | None = None) -> Iterator[tuple[int, Labels]]:
    """Those of `paintings` (default: all with a picture) that have any."""
    paintings = illustrated() if paintings is None else paintings
    return _titles(paintings) if kind == Kind.TITLES else _tags(paintings)


def count_labelled(kind: str, at_most: int) -> int:
    paintings = illustrated()
    if kind == Kind.TAGS:
        rejected = _rejections().filter(painting=OuterRef("pk"))
        answered = paintings.filter(Exists(PaintingTag.objects.filter(painting=OuterRef("pk"))) | Exists(rejected))
        return answered[:at_most].count()
    return len(list(islice(_titles(paintings), at_most)))


def title_labels(titles: list[Title]) -> Labels:
    usable = [title for title in titles if not is_placeholder(title["text"])]
    # A further imported title is as often a translation or a former title as another good one.
    imported = [title for title in usable if title["origin"] == Origin.IMPORT]
    usable = [title for title in usable if title not in imported[1:]]
    taught = min(usable, key=lambda title: _TAUGHT_FIRST[title["origin"]])["text"] if usable else ""
    return Labels([title["text"] for title in usable if title["origin"] != Origin.ACCEPTED], taught)


def _titles(paintings: PaintingQuerySet) -> Iterator[tuple[int, Labels]]:
    for pk, titles in paintings.exclude(titles=[]).values_list("pk", "titles").iterator():
        labels = title_labels(titles)
        if labels.taught:
            yield pk, labels


def _tags(paintings: PaintingQuerySet) -> Iterator[tuple[int, Labels]]:
    found: dict[int, Labels] = defaultdict(Labels)
    links = PaintingTag.objects.filter(painting__in=paintings).order_by("tag")
    for pk, label in links.values_list("painting", "tag__label"):
        found[pk].references.append(label)
    rejections = _rejections().filter(painting__in=paintings).order_by("tag")
    for pk, label in rejections.values_list("painting", Coalesce("tag__merged_into__label", "tag__label")):
        if label not in (*found[pk].references, *found[pk].rejected):
            found[pk].rejected.append(label)
    return iter(found.items())


def _rejections() -> DecisionQuerySet:
    """Of tags, for the picture that the painting has now."""
    return Decision.objects.standing().about(Kind.TAGS).filter(outcome=Outcome.REJECTED, image=F("painting__image"))
