"""The one way to change the catalogue: every write leaves a revision that can be undone."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotations.collection.bulk import among, delete_rows, insert_rows, update_records, write_rows
from annotations.collection.indexing import index_new, reindex
from annotations.collection.models import (
    Artist,
    Change,
    Painting,
    PaintingQuerySet,
    PaintingTag,
    Revision,
    SearchEntry,
    Tag,
)
from annotations.collection.names import index_names, vocabulary_among
from annotations.collection.prepared import prepared
from annotations.collection.provenance import Provenance
from annotations.collection.signals import attribution_changed, pictures_changed, vocabulary_changed
from annotations.core.batches import batched
from annotations.core.errors import Refusal

Record = TypeVar("Record", bound=Painting | Artist | Tag)
Versioned = TypeVar("Versioned", bound=Painting | Tag)
Links = dict[int, dict[int, Provenance]]  # by painting, then by tag

_LINK = ("painting", "tag", *Provenance.__annotations__)
RECORDS_AT_ONCE = 4_000

# Revised and undone like any field, but no part of the catalogue.
BOOKKEEPING = frozenset({"imported", "imported_museum_id", "imported_accession_number", "imported_image_id"})

# By these an import or a filter would still find a withdrawn painting. Its `imported` keeps what they were.
_RELEASED = {
    **dict.fromkeys(["museum_id", "accession_number", "file_name", "style"], ""),
    **dict.fromkeys(["imported_museum_id", "imported_accession_number"], ""),
    **dict.fromkeys(["image", "imported_image", "artist"]),
}


class StaleEdit(Refusal):
    def __init__(self, record: Painting | Tag) -> None:
        self.revision = record.revisions.exclude(after={}).select_related("change__user").latest("pk")
        super().__init__(
            _("%(who)s changed “%(record)s” after you opened it. Nothing was saved, and your entries are kept below.")
            % {"who": self.revision.change.user or _("An import"), "record": record}
        )


def locked(model: type[Record], pk: int) -> Record:
    if found := _locked(pk, model=model):
        return found[0]
    raise model.DoesNotExist


@prepared
def _locked(pk: int, *, model: Any) -> QuerySet[Any]:
    return model.objects.select_for_update().filter(pk=pk)


def locked_at_version(model: type[Versioned], pk: int, version: int) -> Versioned:
    record = locked(model, pk)
    _refuse_if_withdrawn(record)
    if record.version != version:
        raise StaleEdit(record)
    return record


class Ledger:
    """Writes one change. Records given to it must have been read, locked, inside its `recording` block."""

    def __init__(self, change: Change) -> None:
        self.change = change
        self._affected: set[int] = set()
        self._retagged: set[int] = set()
        self._touched: set[int] = set()  # changed for an export, but not for a search
        self._new_pictures: set[int] = set()
        self._vocabulary_changed = self._attribution_changed = False

    def add_paintings(self, additions: Sequence[tuple[Mapping[str, Any], Mapping[int, Provenance]]]) -> list[int]:
        """Each as its fields by attribute name, and its tags. Returns their keys."""
        if not additions:
            return []
        keys = insert_rows(Painting, [values for values, _tags in additions])
        paintings = {pk: values for pk, (values, _tags) in zip(keys, additions, strict=True)}
        links = {pk: tags for pk, (_values, tags) in zip(keys, additions, strict=True)}
        self._link(links)
        change = self.saved_change().pk
        write_rows(Revision, ["change", "painting", "is_addition"], ((change, pk, True) for pk in keys))
        index_new(paintings, links)
        self._new_pictures.update(pk for pk, values in paintings.items() if values.get("image_id"))
        return keys

    def withdraw_paintings(self, paintings: PaintingQuerySet) -> None:
        """Takes back `add_paintings`. The rows stay, for the history to point at."""
        unlinked, _by_model = PaintingTag.objects.filter(painting__in=paintings).delete()
        self._vocabulary_changed |= unlinked > 0
        SearchEntry.objects.filter(painting__in=paintings).delete()
        self.saved_change()
        paintings.update(deleted=True, withdrawn=True, version=F("version") + 1, updated_at=timezone.now(), **_RELEASED)

    def revise(self, record: Painting | Artist | Tag, values: Mapping[str, Any]) -> Revision | None:
        """Sets fields by attribute name, `tags` and `imported` as a `Revision` has them. None if nothing differs."""
        return next(iter(self.revise_many([(record, values)])), None)

    def revise_or_note(self, painting: Painting, values: Mapping[str, Any]) -> Revision:
        """Leaves a revision even where nothing differs, for a decision to hang on."""
        return self.revise(painting, values) or Revision.objects.create(change=self.saved_change(), painting=painting)

    def revise_many(self, edits: Sequence[tuple[Record, Mapping[str, Any]]]) -> list[Revision]:
        """As `revise`, for different records of one kind, in a few queries for each batch."""
        return [revision for some in batched(edits, RECORDS_AT_ONCE) for revision in self._revise_batch(some)]

    def relink(self, tags_by_painting: Mapping[int, Mapping[int, Provenance | None]]) -> None:
        """Adds links, or removes those that map to None. The caller leaves the revision."""
        self._link(tags_by_painting)
        self._retagged.update(painting for painting, tags in tags_by_painting.items() if tags)

    def _link(self, tags_by_painting: Mapping[int, Mapping[int, Provenance | None]]) -> None:
        if not (tag_ids := set().union(*tags_by_painting.values())):
            return
        vocabulary = vocabulary_among(tag_ids)
        removed = [(pk, tag) for pk, tags in tags_by_painting.items() for tag, source in tags.items() if not source]
        delete_rows(PaintingTag, ["painting", "tag"], removed)
        added = (
            (painting, tag, source["origin"], source["person"], source["model_version"])
            for painting, tags in tags_by_painting.items()
            for tag, source in tags.items()
            if source
        )
        write_rows(PaintingTag, _LINK, added)
        self._vocabulary_changed |= vocabulary != (vocabulary_among(tag_ids) if removed else tag_ids)

    def saved_change(self) -> Change:
        if self.change.pk is None:
            self.change.save()
        return self.change

    def finish(self) -> None:
        changed = self._affected | self._retagged | self._touched
        Painting.objects.filter(pk__in=among(changed)).update(updated_at=timezone.now())
        reindex(revised=self._affected, retagged=self._retagged)
        if self._new_pictures:
            pictures_changed.send(Painting, painting_ids=sorted(self._new_pictures))
        if self._vocabulary_changed:
            vocabulary_changed.send(Tag)
        if self._attribution_changed:
            attribution_changed.send(Painting)

    def _revise_batch(self, edits: list[tuple[Record, Mapping[str, Any]]]) -> list[Revision]:
        retagged = [record.pk for record, values in edits if values.get("tags")]
        links = links_of_paintings(retagged)
        revisions = []
        for record, values in edits:
            before, after = _differences(record, values, links[record.pk])
            if after:
                _set_fields(record, after)
                subject = {str(record._meta.model_name): record}
                revisions.append(Revision(change=self.saved_change(), before=before, after=after, **subject))
        if not revisions:
            return []
        model = type(revisions[0].record)
        {Painting: self._follow_paintings, Artist: self._follow_artists, Tag: self._follow_tags}[model](revisions)
        changed = {field for revision in revisions for field in revision.after} - {"tags"} | {"version"}
        self._attribution_changed |= bool(changed & {"artist_id", "style", "name"})
        update_records([revision.record for revision in revisions], changed)
        key = f"{model._meta.model_name}_id"
        rows = [{name: vars(r)[name] for name in ("change_id", key, "before", "after")} for r in revisions]
        for revision, pk in zip(revisions, insert_rows(Revision, rows), strict=True):
            revision.pk, revision._state.adding = pk, False
        return revisions

    def _follow_paintings(self, revisions: list[Revision]) -> None:
        tags = {}
        for revision in revisions:
            painting, after = revision.painting, revision.after
            assert painting is not None
            if "museum_id" in after:
                _claim_id(painting)
            tags[painting.pk] = {int(tag): source for tag, source in after.get("tags", {}).items()}
            if after.keys() - BOOKKEEPING:
                painting.version += 1
                self._affected.add(painting.pk)
            if after.keys() & {"image_id", "deleted"} and painting.image_id and not painting.deleted:
                self._new_pictures.add(painting.pk)
        self.relink(tags)

    def _follow_artists(self, revisions: list[Revision]) -> None:
        for revision in revisions:
            artists = {revision.artist_id, *(side.get("merged_into_id") for side in (revision.before, revision.after))}
            self._affected.update(Painting.objects.filter(artist__in=artists - {None}).values_list("pk", flat=True))

    def _follow_tags(self, revisions: list[Revision]) -> None:
        tags = [revision.tag for revision in revisions if revision.tag]
        index_names(tags)
        for tag in tags:
            tag.version += 1
        renamed = {r.tag_id for r in revisions if r.after.keys() - {"uri", "other_uris", "listed"}}
        for painting, tag_id in PaintingTag.objects.filter(tag__in=tags).values_list("painting", "tag"):
            (self._retagged if tag_id in renamed else self._touched).add(painting)
        self._vocabulary_changed = True


@contextmanager
def recording(change: Change) -> Iterator[Ledger]:
    """One transaction. The change is saved only if something is revised, and may be continued in another."""
    with transaction.atomic():
        ledger = Ledger(change)
        yield ledger
        ledger.finish()


def field_label(record: Painting | Artist | Tag | type[Painting | Artist | Tag], field: str) -> str:
    return str(getattr(record._meta.get_field(field), "verbose_name", field))


def links_of(links: QuerySet[PaintingTag]) -> Links:
    return _gathered(links.values_list(*_LINK))


def links_of_paintings(paintings: Collection[int]) -> Links:
    return _gathered(_links(paintings))


@prepared
def _links(paintings: Collection[int]) -> QuerySet[Any, Any]:
    return PaintingTag.objects.filter(painting__in=paintings).values_list(*_LINK)


def _gathered(rows: Iterable[tuple[Any, ...]]) -> Links:
    found: Links = defaultdict(dict)
    for painting, tag, origin, person, version in rows:
        found[painting][tag] = {"origin": origin, "person": person, "model_version": version}
    return found


def _differences(
    record: Painting | Artist | Tag, values: Mapping[str, Any], current: dict[int, Provenance]
) -> tuple[dict[str, Any], dict[str, Any]]:
    _refuse_if_withdrawn(record)
    if isinstance(record, Painting) and values.get("image_id", record.image_id) != record.image_id:
        values = {"reviewed": False, **values}  # a review was of the other picture
    whole = {field: value for field, value in values.items() if field not in ("tags", "imported")}
    after = {field: value for field, value in whole.items() if getattr(record, field) != value}
    before = {field: getattr(record, field) for field in after}
    if not isinstance(record, Painting):
        return before, after
    if imported := {key: item for key, item in values.get("imported", {}).items() if record.imported.get(key) != item}:
        before["imported"], after["imported"] = {key: record.imported.get(key) for key in imported}, imported
    if values.get("tags"):
        # A tag that is there already keeps the provenance that it has.
        tags = {int(tag): source for tag, source in values["tags"].items() if bool(source) != (int(tag) in current)}
        if tags:
            before["tags"] = {str(tag): current.get(tag) for tag in tags}
            after["tags"] = {str(tag): source for tag, source in tags.items()}
    return before, after


def _set_fields(record: Painting | Artist | Tag, after: dict[str, Any]) -> None:
    for field, value in after.items():
        if field == "imported" and isinstance(record, Painting):
            record.imported = {key: item for key, item in (record.imported | value).items() if item}
        elif field != "tags":
            setattr(record, field, value)


def _claim_id(painting: Painting) -> None:
    """At once, so that the next painting of a batch may take the id that this one gives up."""
    if painting.museum_id and (holder := Painting.objects.filter(museum_id=painting.museum_id).first()):
        message = (
            _("The id %(id)s belongs to “%(painting)s”, among the deleted paintings.")
            if holder.deleted
            else _("The id %(id)s already belongs to “%(painting)s”.")
        )
        raise Refusal(message % {"id": holder.museum_id, "painting": holder})
    painting.save(update_fields=["museum_id"])


def _refuse_if_withdrawn(record: Painting | Artist | Tag) -> None:
    if isinstance(record, Painting) and record.withdrawn:
        raise Refusal(_("The import that added “%(painting)s” was undone. Import it again.") % {"painting": record})
