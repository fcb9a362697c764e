"""Names to offer while someone types."""

from django.db.models import Exists, OuterRef
from django.db.models.functions import Length

from annotations.collection.models import Artist, Painting, Tag, TagName, TagQuerySet
from annotations.collection.names import tag_key
from ml.tags.vocabulary import starter_subjects
from ml.text import fold

OFFERED = 12


def artist_names(typed: str) -> list[str]:
    artists = Artist.objects.filter(
        Exists(Painting.objects.filter(artist=OuterRef("pk"))), folded_name__contains=fold(typed)
    )
    return list(artists.order_by("folded_name").values_list("name", flat=True)[:OFFERED])


def tags_matching(typed: str) -> TagQuerySet:
    names = TagName.objects.filter(key__contains=tag_key(typed))
    return Tag.objects.in_use().filter(pk__in=names.values("tag"))


def tag_labels(typed: str) -> list[str]:
    """The collection's own tags, then the starter vocabulary's; of each, the shortest first."""
    own = tags_matching(typed).order_by(Length("label"), "label").values_list("label", flat=True)[:OFFERED]
    key = tag_key(typed)
    starter = sorted((s.label for s in starter_subjects() if key in tag_key(s.label)), key=len)
    labels: dict[str, str] = {}
    for label in [*own, *starter]:
        labels.setdefault(tag_key(label), label)
    return list(labels.values())[:OFFERED]
