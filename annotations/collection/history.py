"""The one way to change the catalogue: every write leaves a revision that can be undone."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from annotations.collection.models import Artist, Change, Painting, PaintingTag, Revision, Tag
from annotations.collection.names import index_names
from annotations.collection.provenance import Provenance
from annotations.collection.search import reindex
from annotations.collection.signals import pictures_changed, vocabulary_changed
from annotations.core.batches import batched
from annotations.core.errors import Refusal

Record = TypeVar("Record", bound=Painting | Artist | Tag)
Versioned = TypeVar("Versioned", bound=Painting | Tag)

# Revised and undone like any field, but no part of the catalogue.
BOOKKEEPING = frozenset({"imported", "imported_museum_id", "imported_accession_number", "imported_image_id"})


class StaleEdit(Refusal):
    def __init__(self, record: Painting | Tag) -> None:
        self.revision = record.revisions.exclude(after={}).select_related("change__user").latest("pk")
        super().__init__(
            _("%(who)s changed “%(record)s” after you opened it. Nothing was saved, and your entries are kept below.")
            % {"who": self.revision.change.user or _("An import"), "record": record}
        )


def locked(model: type[Record], pk: int) -> Record:
    return model._default_manager.select_for_update().get(pk=pk)  # type: ignore[return-value]


def locked_at_version(model: type[Versioned], pk: int, version: int) -> Versioned:
    record = locked(model, pk)
    if record.version != version:
        raise StaleEdit(record)
    return record


class Ledger:
    """Writes one change. Records given to it must have been read, locked, inside its `recording` block."""

    def __init__(self, change: Change) -> None:
        self.change = change
        self._affected: set[int] = set()
        self._new_pictures: set[int] = set()
        self._vocabulary_changed = False

    def add_paintings(self, additions: list[tuple[Painting, Mapping[int, Provenance]]]) -> None:
        if not additions:
            return
        paintings = Painting.objects.bulk_create(painting for painting, _tags in additions)
        self._link_tags([(painting, tag, source) for painting, tags in additions for tag, source in tags.items()])
        change = self._saved_change()
        Revision.objects.bulk_create(Revision(change=change, painting=p, is_addition=True) for p in paintings)
        self._affected.update(painting.pk for painting in paintings)
        self._new_pictures.update(painting.pk for painting in paintings if painting.image_id)

    def revise(self, record: Painting | Artist | Tag, values: Mapping[str, Any]) -> Revision | None:
        """Sets fields by attribute name, `tags` and `imported` as a `Revision` has them. None if nothing differs."""
        if isinstance(record, Painting) and values.get("image_id", record.image_id) != record.image_id:
            values = {"reviewed": False, **values}  # a review was of the other picture
        before, after = _differences(record, values)
        return self._write(record, before, after) if after else None

    def revise_or_note(self, painting: Painting, values: Mapping[str, Any]) -> Revision:
        """Leaves a revision even where nothing differs, for a decision to hang on."""
        return self.revise(painting, values) or Revision.objects.create(change=self._saved_change(), painting=painting)

    def _write(self, record: Painting | Artist | Tag, before: dict[str, Any], after: dict[str, Any]) -> Revision:
        for field, value in after.items():
            if field == "imported" and isinstance(record, Painting):
                record.imported = {key: item for key, item in (record.imported | value).items() if item}
            elif field != "tags":
                setattr(record, field, value)
        if isinstance(record, Painting):
            self._prepare_painting(record, after)
        elif isinstance(record, Tag):
            index_names(record)
            record.version += 1
            self._affected.update(record.links.values_list("painting_id", flat=True))
            self._vocabulary_changed = True
        else:
            affected = {record.pk, before.get("merged_into_id"), record.merged_into_id} - {None}
            self._affected.update(Painting.objects.filter(artist__in=affected).values_list("pk", flat=True))
        record.save()
        subject = {str(record._meta.model_name): record}
        return Revision.objects.create(change=self._saved_change(), before=before, after=after, **subject)

    def _prepare_painting(self, painting: Painting, after: dict[str, Any]) -> None:
        if after.get("museum_id") and (holder := Painting.objects.filter(museum_id=after["museum_id"]).first()):
            message = (
                _("The id %(id)s belongs to “%(painting)s”, among the deleted paintings.")
                if holder.deleted
                else _("The id %(id)s already belongs to “%(painting)s”.")
            )
            raise Refusal(message % {"id": holder.museum_id, "painting": holder})
        tags = {int(tag): source for tag, source in after.get("tags", {}).items()}
        self._link_tags([(painting, tag, source) for tag, source in tags.items() if source])
        if removed := {tag for tag, source in tags.items() if not source}:
            painting.tag_links.filter(tag__in=removed).delete()
            self._vocabulary_changed |= _any_unused(removed)
        if after.keys() - BOOKKEEPING:
            painting.version += 1
            self._affected.add(painting.pk)
        if after.keys() & {"image_id", "deleted"} and painting.image_id and not painting.deleted:
            self._new_pictures.add(painting.pk)

    def _link_tags(self, links: list[tuple[Painting, int, Provenance]]) -> None:
        self._vocabulary_changed |= _any_unused({tag for _painting, tag, _source in links})
        PaintingTag.objects.bulk_create(
            PaintingTag(painting=painting, tag_id=tag, **source) for painting, tag, source in links
        )

    def _saved_change(self) -> Change:
        if self.change.pk is None:
            self.change.save()
        return self.change

    def finish(self) -> None:
        for some in batched(sorted(self._affected)):
            Painting.objects.filter(pk__in=some).update(updated_at=timezone.now())
            reindex(some)
        if self._new_pictures:
            pictures_changed.send(Painting, painting_ids=sorted(self._new_pictures))
        if self._vocabulary_changed:
            vocabulary_changed.send(Tag)


@contextmanager
def recording(change: Change) -> Iterator[Ledger]:
    """One transaction. The change is saved only if something is revised, and may be continued in another."""
    with transaction.atomic():
        ledger = Ledger(change)
        yield ledger
        ledger.finish()


def field_label(record: Painting | Artist | Tag, field: str) -> str:
    return str(getattr(record._meta.get_field(field), "verbose_name", field))


def _differences(record: Painting | Artist | Tag, values: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    whole = {field: value for field, value in values.items() if field not in ("tags", "imported")}
    after = {field: value for field, value in whole.items() if getattr(record, field) != value}
    before = {field: getattr(record, field) for field in after}
    if not isinstance(record, Painting):
        return before, after
    if imported := {key: item for key, item in values.get("imported", {}).items() if record.imported.get(key) != item}:
        before["imported"], after["imported"] = {key: record.imported.get(key) for key in imported}, imported
    if values.get("tags"):
        # A tag that is there already keeps the provenance that it has.
        current = {link.tag_id: link.provenance for link in PaintingTag.objects.filter(painting=record)}
        tags = {int(tag): source for tag, source in values["tags"].items() if bool(source) != (int(tag) in current)}
        if tags:
            before["tags"] = {str(tag): current.get(tag) for tag in tags}
            after["tags"] = {str(tag): source for tag, source in tags.items()}
    return before, after


def _any_unused(tag_ids: Iterable[int]) -> bool:
    return any(Tag.objects.filter(pk__in=some).in_use().count() < len(some) for some in batched(tag_ids))
