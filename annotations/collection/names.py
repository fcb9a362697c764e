"""Finds the artist or tag that a name stands for, and creates those that are new."""

from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Any

from django.db.models import BigIntegerField, F, QuerySet
from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _

from annotations.collection.bulk import among, insert_rows
from annotations.collection.models import MAX_NAME_LENGTH, Artist, Tag, TagName
from annotations.collection.prepared import prepared
from annotations.core.batches import batched
from annotations.core.errors import Refusal
from ml.text import fold, label_key


def artist_ids(names: Iterable[str]) -> dict[str, int]:
    """A spelling that was merged gives the artist that it was merged into."""
    wanted = list(dict.fromkeys(filter(None, names)))
    found = _known_artists(wanted)
    new = [name for name in wanted if name not in found]
    rows = [{"name": name, "folded_name": fold(name)[:MAX_NAME_LENGTH]} for name in new]
    insert_rows(Artist, rows, on_conflict="DO NOTHING")  # another import may have added one meanwhile
    return found | _known_artists(new)


def _known_artists(names: list[str]) -> dict[str, int]:
    artists = Artist.objects.values_list("name", Coalesce("merged_into", "pk", output_field=BigIntegerField()))
    return dict(artists.filter(name__in=among(names)))


@lru_cache(maxsize=2**14)
def tag_key(label: str) -> str:
    return label_key(label)[:MAX_NAME_LENGTH]


def find_tags(labels: Iterable[str]) -> dict[str, Tag]:
    """The tags that exist among these labels and synonyms."""
    keys = {label: tag_key(label) for label in labels}
    tags = {tag.name_key: tag for tag in _tags_named(set(keys.values()))}
    return {label: tags[key] for label, key in keys.items() if key in tags}


@prepared
def _tags_named(keys: Collection[str]) -> QuerySet[Any]:
    return Tag.objects.filter(names__key__in=keys).annotate(name_key=F("names__key"))


@prepared
def _labels_named(keys: Collection[str]) -> QuerySet[Any, tuple[str, int, str]]:
    return TagName.objects.filter(key__in=keys).values_list("key", "tag", "tag__label")


def tag_ids(labels: Iterable[str]) -> dict[str, int]:
    keys = {label: tag_key(label) for label in dict.fromkeys(labels)}
    spellings = {key: label for label, key in reversed(keys.items())}
    found = {key: (pk, label) for key, pk, label in _labels_named(spellings)}
    new = {key: Tag(label=label) for key, label in spellings.items() if key not in found}
    Tag.objects.bulk_create(new.values())
    TagName.objects.bulk_create(TagName(key=key, tag=tag) for key, tag in new.items())
    _respell_unused(
        {pk: spellings[key] for key, (pk, label) in found.items() if label != spellings[key] and tag_key(label) == key}
    )
    return {label: found[key][0] if key in found else new[key].pk for label, key in keys.items()}


def vocabulary_among(tag_ids: Iterable[int]) -> set[int]:
    return set(_in_use(list(tag_ids)))


@prepared
def _in_use(tag_ids: Collection[int]) -> QuerySet[Tag, int]:
    return Tag.objects.in_use().filter(pk__in=tag_ids).values_list("pk", flat=True)


def index_names(tags: list[Tag]) -> None:
    """Points their labels and synonyms at them. A tag that is merged or out of the vocabulary gives its names up."""
    for some in batched(tags):
        TagName.objects.filter(tag__in=some).delete()
    claims = [(label, tag) for tag in tags if not tag.merged_into_id for label in (tag.label, *tag.synonyms)]
    holders = find_tags(label for label, _tag in claims)
    in_use = vocabulary_among(holder.pk for holder in holders.values())
    owners = {tag_key(label): holder for label, holder in holders.items() if holder.pk in in_use}
    for label, tag in claims:
        if (owner := owners.setdefault(tag_key(label), tag)) != tag:
            raise Refusal(name_taken(label, owner))
    names = [TagName(key=key, tag=tag) for key, tag in owners.items()]
    TagName.objects.bulk_create(names, update_conflicts=True, unique_fields=["key"], update_fields=["tag"])


def name_taken(label: str, owner: Tag) -> str:
    if label == owner.label:
        return _("“%(label)s” is already a tag of its own.") % {"label": label}
    return _("“%(label)s” already belongs to the tag “%(tag)s”.") % {"label": label, "tag": owner}


def synonyms_beside(label: str, names: Iterable[str]) -> list[str]:
    """Each name once, as it is first spelt, and not the label itself."""
    spellings = {tag_key(label): label}
    for name in names:
        spellings.setdefault(tag_key(name), name)
    return list(spellings.values())[1:]


def _respell_unused(labels: dict[int, str]) -> None:
    """A rejected suggestion or an undone slip must not decide how the museum's tag is written."""
    for pk in labels.keys() - vocabulary_among(labels):
        Tag.objects.filter(pk=pk).update(label=labels[pk])
