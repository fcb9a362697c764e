"""Takes revisions back, by writing their earlier values as a new change."""

from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotations.accounts.models import User
from annotations.collection.history import BOOKKEEPING, Ledger, field_label, locked, recording
from annotations.collection.models import Action, Artist, Change, Painting, Revision, Tag
from annotations.collection.names import find_tags
from annotations.core.errors import Refusal

_IMPORTED_INTO = {"title": "titles", "alternative_titles": "titles", "artist": "artist_id"}


def undo(*, by: User, revisions: QuerySet[Revision]) -> None:
    """All of them or, where a later change has touched the same thing, none."""
    with recording(Change(action=Action.UNDO, user=by)) as ledger:
        chosen = list(Revision.objects.undoable().filter(pk__in=revisions).select_for_update(of=["self"]))
        if not chosen:
            raise Refusal(_("There is nothing left to undo here."))
        ledger.change.note = str(chosen[0].change)
        # Artists first, so that paintings return to spellings which stand on their own again.
        for revision in sorted(chosen, key=lambda revision: (revision.artist_id is None, -revision.pk)):
            record = locked(type(revision.record), revision.record.pk)
            _refuse_if_touched_since(record, revision)
            if isinstance(record, Painting):
                ledger.revise_or_note(record, _under_todays_names(revision.before))
            else:
                ledger.revise(record, revision.before)
            revision.undone = True
            revision.save(update_fields=["undone"])
        for revision in chosen:
            if revision.artist and revision.after.get("merged_into_id"):
                _return_later_imports(locked(Artist, revision.artist.pk), revision.after["merged_into_id"], ledger)


def _refuse_if_touched_since(record: Painting | Artist | Tag, revision: Revision) -> None:
    for later in record.revisions.undoable().filter(pk__gt=revision.pk):
        shared = _fields(revision) & _fields(later)
        if "tags" in shared and not _share_a_tag(revision, later):
            shared.remove("tags")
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


def _under_todays_names(values: dict[str, Any]) -> dict[str, Any]:
    """An artist may have been merged since, and a tag's label taken over by another."""
    values = dict(values)
    if artist_id := values.get("artist_id"):
        values["artist_id"] = Artist.objects.get(pk=artist_id).merged_into_id or artist_id
    if "tags" in values:
        returning = Tag.objects.in_bulk([int(pk) for pk, source in values["tags"].items() if source])
        holders = find_tags(tag.label for tag in returning.values())
        successors = {str(pk): holders.get(tag.label, tag).pk for pk, tag in returning.items()}
        values["tags"] = {successors.get(pk, pk): source for pk, source in values["tags"].items()}
    return values


def _return_later_imports(spelling: Artist, merged_into_id: int, ledger: Ledger) -> None:
    """Works that were imported under a spelling while it was merged follow it out again."""
    attributed = Revision.objects.undoable().filter(change__action=Action.EDIT, after__has_key="artist_id")
    paintings = Painting.objects.filter(artist=merged_into_id, imported__artist=spelling.name)
    for painting in paintings.exclude(revisions__in=attributed).select_for_update():
        ledger.revise(painting, {"artist_id": spelling.merged_into_id or spelling.pk})
