"""Finds the artist or tag that a name stands for, and creates those that are new."""

from collections.abc import Iterable

from django.utils.translation import gettext as _

from annotations.collection.models import MAX_NAME_LENGTH, Artist, Tag, TagName
from annotations.core.batches import batched
from annotations.core.errors import Refusal
from ml.text import fold, label_key


def artist_ids(names: Iterable[str]) -> dict[str, int]:
    """A spelling that was merged gives the artist that it was merged into."""
    wanted = list(dict.fromkeys(filter(None, names)))
    Artist.objects.bulk_create(
        [Artist(name=name, folded_name=fold(name)[:MAX_NAME_LENGTH]) for name in wanted],
        ignore_conflicts=True,
    )
    artists = Artist.objects.in_bulk(wanted, field_name="name")
    return {name: artist.merged_into_id or artist.pk for name, artist in artists.items()}


def tag_key(label: str) -> str:
    return label_key(label)[:MAX_NAME_LENGTH]


def find_tags(labels: Iterable[str]) -> dict[str, Tag]:
    """The tags that exist among these labels and synonyms."""
    keys = {label: tag_key(label) for label in labels}
    names = TagName.objects.select_related("tag").in_bulk(set(keys.values()))
    return {label: names[key].tag for label, key in keys.items() if key in names}


def tag_ids(labels: Iterable[str]) -> dict[str, int]:
    wanted = list(dict.fromkeys(labels))
    found = find_tags(wanted)
    new = {tag_key(label): Tag(label=label) for label in reversed(wanted) if label not in found}
    Tag.objects.bulk_create(new.values())
    TagName.objects.bulk_create(TagName(key=key, tag=tag) for key, tag in new.items())
    _respell_unused(found)
    return {label: (found.get(label) or new[tag_key(label)]).pk for label in wanted}


def index_names(tag: Tag) -> None:
    """Points the tag's label and synonyms at it. A tag that no painting has gives its names up."""
    labels = [tag.label, *tag.synonyms]
    for label, holder in find_tags(labels).items():
        if holder != tag and holder.links.exists():
            raise Refusal(_("“%(label)s” already belongs to the tag “%(tag)s”.") % {"label": label, "tag": holder})
    keys = set(map(tag_key, labels))
    (TagName.objects.filter(tag=tag) | TagName.objects.filter(key__in=keys)).delete()
    TagName.objects.bulk_create(TagName(key=key, tag=tag) for key in keys)


def _respell_unused(found: dict[str, Tag]) -> None:
    """A rejected suggestion or an undone slip must not decide how the museum's tag is written."""
    respelled = {tag.pk: label for label, tag in reversed(found.items()) if tag_key(label) == tag_key(tag.label)}
    differing = [tag.pk for tag in found.values() if respelled.get(tag.pk, tag.label) != tag.label]
    for some in batched(differing):
        for pk in Tag.objects.filter(pk__in=some, links=None).values_list("pk", flat=True):
            Tag.objects.filter(pk=pk).update(label=respelled[pk])
