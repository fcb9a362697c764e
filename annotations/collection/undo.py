"""Takes revisions back, by writing their earlier values as a new change."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Exists, Func, IntegerField, OuterRef, QuerySet, Subquery
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotations.accounts.models import User
from annotations.collection.bulk import among
from annotations.collection.history import RECORDS_AT_ONCE, Ledger, locked, recording
from annotations.collection.models import Action, Artist, Change, Painting, Revision, Tag
from annotations.collection.names import find_tags
from annotations.collection.obstacles import refuse_if_changed_since
from annotations.collection.turns import in_turns
from annotations.collection.unmerging import return_links, undone_by_label
from annotations.core.batches import batched
from annotations.core.errors import Refusal


def undo(*, by: User, revisions: QuerySet[Revision]) -> None:
    """All of them or, where a later change has touched the same thing, none. A merge of tags goes only as a whole.

    A large import is checked as a whole and then goes as it came, in batches, so that nobody waits for long.
    """
    change = Change(action=Action.UNDO, user=by)
    with in_turns(is_import=revisions.filter(change__action=Action.IMPORT).exists()) as turn:
        with turn(), recording(change) as ledger:
            chosen = Revision.objects.undoable().filter(pk__in=revisions)
            first = chosen.select_related("change").order_by("pk").first()
            if first is None:
                raise Refusal(_("There is nothing left to undo here."))
            action, change.note = first.change.action, str(first.change)
            if action == Action.MERGE_TAGS:
                chosen = first.change.revisions.undoable()
            refuse_if_changed_since(chosen)
            if added := chosen.filter(is_addition=True).count():
                taken_out = ngettext("%(count)s painting taken out", "%(count)s paintings taken out", added)
                change.note += f" ({taken_out % {'count': f'{added:,}'}})"
            keys = list(chosen.order_by("-pk").values_list("pk", flat=True))
            latest, *earlier = batched(keys, RECORDS_AT_ONCE if action == Action.IMPORT else len(keys))
            _undo_batch(_standing(latest), action, ledger)
        for batch in map(_standing, earlier):
            with turn(), recording(change) as ledger:
                try:
                    refuse_if_changed_since(batch)
                    _undo_batch(batch, action, ledger)
                except Refusal as refusal:
                    message = _("Only a part was undone, since another change is in the way. Undo again to see which.")
                    raise Refusal(message) from refusal


def counted(changes: QuerySet[Change]) -> Any:
    """Each with its `size` in revisions, and whether it `can_be_undone` or `was_undone`."""
    revisions = Revision.objects.filter(change=OuterRef("pk"))
    return changes.annotate(
        size=Subquery(revisions.values(count=Func("pk", function="COUNT")), IntegerField()),  # from the index alone
        can_be_undone=Exists(revisions.undoable()),
        was_undone=Exists(revisions.filter(undone=True)),
    )


def _standing(keys: list[int]) -> QuerySet[Revision]:
    return Revision.objects.undoable().filter(pk__in=among(keys))


def _undo_batch(chosen: QuerySet[Revision], action: str, ledger: Ledger) -> None:
    if added := list(chosen.filter(is_addition=True).values_list("painting", flat=True)):
        ledger.withdraw_paintings(Painting.objects.filter(pk__in=among(added)))
    edits = list(chosen.filter(is_addition=False).order_by("-pk"))
    # Artists first, so that paintings return to spellings which stand on their own again.
    for model in (Artist, Painting, Tag):
        _take_back(model, edits, ledger)
    for revision in edits:
        if revision.artist_id and revision.after.get("merged_into_id"):
            _return_later_imports(locked(Artist, revision.artist_id), revision.after["merged_into_id"], ledger)
    if action == Action.MERGE_TAGS:
        return_links(edits, ledger)
    chosen.update(undone=True)


def _take_back(model: Any, edits: list[Revision], ledger: Ledger) -> None:
    key = f"{model._meta.model_name}_id"
    for batch in _batches([revision for revision in edits if getattr(revision, key)], key):
        records = model.objects.filter(pk__in=among(batch), **({"withdrawn": False} if model is Painting else {}))
        records = records.select_for_update().in_bulk()
        values = _under_todays_names(batch) if model is Painting else {pk: r.before for pk, r in batch.items()}
        written = ledger.revise_many([(records[pk], values[pk]) for pk in batch if pk in records])
        if model is Painting:  # an undone rejection changes no field, yet belongs in the painting's history
            unchanged = records.keys() - {revision.painting_id for revision in written}
            Revision.objects.bulk_create(Revision(change=ledger.saved_change(), painting_id=pk) for pk in unchanged)


def _batches(revisions: list[Revision], key: str) -> Iterator[dict[int, Revision]]:
    """In order, by their records' keys, and so with no record twice."""
    batch: dict[int, Revision] = {}
    for revision in revisions:
        if getattr(revision, key) in batch:
            yield batch
            batch = {}
        batch[getattr(revision, key)] = revision
    if batch:
        yield batch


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
