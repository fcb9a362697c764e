"""Takes revisions back, by writing their earlier values as a new change."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Count, Exists, Max, OuterRef, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotations.accounts.models import User
from annotations.collection.bulk import among, roomy_cache
from annotations.collection.history import BOOKKEEPING, RECORDS_AT_ONCE, Ledger, field_label, locked, recording
from annotations.collection.models import Action, Artist, Change, Painting, Revision, Tag
from annotations.collection.names import find_tags
from annotations.collection.unmerging import refuse_if_merged_since, return_links, undone_by_label
from annotations.core.errors import Refusal
from annotations.core.garbage import rarely_collected

_IMPORTED_INTO = {"title": "titles", "alternative_titles": "titles", "artist": "artist_id"}


@rarely_collected()
def undo(*, by: User, revisions: QuerySet[Revision]) -> None:
    """All of them or, where a later change has touched the same thing, none. A merge of tags goes only as a whole."""
    with roomy_cache(), recording(Change(action=Action.UNDO, user=by)) as ledger:
        chosen = Revision.objects.undoable().filter(pk__in=revisions)
        first = chosen.select_for_update(of=["self"]).order_by("pk").first()
        if first is None:
            raise Refusal(_("There is nothing left to undo here."))
        ledger.change.note = str(first.change)
        if first.change.action == Action.MERGE_TAGS:
            chosen = first.change.revisions.undoable()
        chosen = chosen.filter(pk__lte=chosen.aggregate(last=Max("pk"))["last"])  # an import may still be running
        _withdraw_additions(chosen, ledger)
        edits = list(chosen.filter(is_addition=False).select_for_update(of=["self"]).order_by("-pk"))
        refuse_if_merged_since(edits)
        # Artists first, so that paintings return to spellings which stand on their own again.
        for model in (Artist, Painting, Tag):
            _take_back(model, edits, ledger)
        for revision in edits:
            if revision.artist_id and revision.after.get("merged_into_id"):
                _return_later_imports(locked(Artist, revision.artist_id), revision.after["merged_into_id"], ledger)
        if first.change.action == Action.MERGE_TAGS:
            return_links(edits, ledger)
        chosen.update(undone=True)


def counted(changes: QuerySet[Change]) -> Any:
    """Each with its `size` in revisions, and whether it `can_be_undone` or `was_undone`."""
    revisions = Revision.objects.filter(change=OuterRef("pk"))
    return changes.annotate(
        size=Count("revisions"),
        can_be_undone=Exists(revisions.undoable()),
        was_undone=Exists(revisions.filter(undone=True)),
    )


def _withdraw_additions(chosen: QuerySet[Revision], ledger: Ledger) -> None:
    added = chosen.filter(is_addition=True).values("painting")
    paintings = Painting.objects.filter(pk__in=added)
    if not paintings.select_for_update().values_list("pk"):
        return
    later = Revision.objects.undoable().filter(painting__in=added, is_addition=False).exclude(pk__in=chosen)
    if latest := later.order_by("pk").last():
        count = later.values("painting").distinct().count()
        message = ngettext(
            "Nothing was undone: “%(painting)s” has a later change (%(change)s). Undo that one first.",
            "Nothing was undone: %(count)s of its paintings have later changes, such as “%(painting)s” (%(change)s). "
            "Undo those first.",
            count,
        )
        raise Refusal(message % {"count": f"{count:,}", "painting": latest.painting, "change": latest.change})
    count = ledger.withdraw_paintings(paintings)
    taken_out = ngettext("%(count)s painting taken out", "%(count)s paintings taken out", count)
    ledger.change.note += f" ({taken_out % {'count': f'{count:,}'}})"
    ledger.change.save()


def _take_back(model: Any, edits: list[Revision], ledger: Ledger) -> None:
    kind = model._meta.model_name
    key, going = f"{kind}_id", {revision.pk for revision in edits}
    for batch in _batches([revision for revision in edits if getattr(revision, key)], key):
        records = model.objects.filter(pk__in=among(batch), **({"withdrawn": False} if model is Painting else {}))
        records = records.select_for_update().in_bulk()
        oldest = min(revision.pk for revision in batch.values())
        standing = Revision.objects.undoable().filter(pk__gt=oldest, **{f"{key}__in": among(batch)})
        others = set(standing.values_list("pk", flat=True)) - going
        for later in Revision.objects.in_bulk(others).values():
            pk = getattr(later, key)
            if later.pk > batch[pk].pk:
                _refuse_if_both_touch(records[pk], batch[pk], later)
        values = _under_todays_names(batch) if model is Painting else {pk: r.before for pk, r in batch.items()}
        written = ledger.revise_many([(records[pk], values[pk]) for pk in batch if pk in records])
        if model is Painting:  # an undone rejection changes no field, yet belongs in the painting's history
            unchanged = records.keys() - {revision.painting_id for revision in written}
            Revision.objects.bulk_create(Revision(change=ledger.saved_change(), painting_id=pk) for pk in unchanged)


def _batches(revisions: list[Revision], key: str) -> Iterator[dict[int, Revision]]:
    """In order, by their records' keys, and so with no record twice."""
    batch: dict[int, Revision] = {}
    for revision in revisions:
        if getattr(revision, key) in batch or len(batch) == RECORDS_AT_ONCE:
            yield batch
            batch = {}
        batch[getattr(revision, key)] = revision
    if batch:
        yield batch


def _refuse_if_both_touch(record: Painting | Artist | Tag, revision: Revision, later: Revision) -> None:
    shared = _fields(revision) & _fields(later)
    if "tags" in shared and not _share_a_tag(revision, later):
        shared.remove("tags")
    if "merged_into_id" in shared:
        raise Refusal(_("Nothing was undone: “%(record)s” was merged again. Undo that first.") % {"record": record})
    if shared:
        raise Refusal(
            _("Nothing was undone: “%(record)s” has a later change to its %(field)s. Undo that one first.")
            % {"record": record, "field": field_label(record, min(shared))}
        )


def _fields(revision: Revision) -> set[str]:
    """An import touches a field even where it only came to agree with a cataloger."""
    imported = {_IMPORTED_INTO.get(name, name) for name in revision.after.get("imported", ())}
    return revision.after.keys() - BOOKKEEPING | imported


def _share_a_tag(first: Revision, second: Revision) -> bool:
    if any("tags" in revision.after.get("imported", ()) for revision in (first, second)):
        return True
    return bool(first.after["tags"].keys() & second.after["tags"].keys())


def _under_todays_names(batch: dict[int, Revision]) -> dict[int, dict[str, Any]]:
    """The paintings' earlier values. An artist may have been merged since, and a tag's label taken over."""
    earlier = {pk: dict(revision.before) for pk, revision in batch.items()}
    artists = Artist.objects.in_bulk({values.get("artist_id") for values in earlier.values()} - {None})
    tags = Tag.objects.in_bulk({int(pk) for values in earlier.values() for pk in values.get("tags", ())})
    holders = find_tags(tag.label for tag in tags.values())
    successors = {str(pk): tag.merged_into_id or holders.get(tag.label, tag).pk for pk, tag in tags.items()}
    relabelled = undone_by_label(batch)
    for pk, values in earlier.items():
        if artist_id := values.get("artist_id"):
            values["artist_id"] = artists[artist_id].merged_into_id or artist_id
        links = values.get("tags", {}).items()
        values["tags"] = {successors[tag] if source else int(tag): source for tag, source in links}
        if pk in relabelled:
            family, changes = relabelled[pk]
            values["tags"] = {tag: source for tag, source in values["tags"].items() if tag not in family} | changes
    return earlier


def _return_later_imports(spelling: Artist, merged_into_id: int, ledger: Ledger) -> None:
    """Works that were imported under a spelling while it was merged follow it out again."""
    attributed = Revision.objects.undoable().filter(change__action=Action.EDIT, after__has_key="artist_id")
    paintings = Painting.objects.filter(artist=merged_into_id, imported__artist=spelling.name)
    for painting in paintings.exclude(revisions__in=attributed).select_for_update():
        ledger.revise(painting, {"artist_id": spelling.merged_into_id or spelling.pk})
