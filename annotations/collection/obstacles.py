"""The later changes that stand in the way of an undo."""

from collections import defaultdict

from django.db.models import Min, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotations.collection.bulk import among
from annotations.collection.history import BOOKKEEPING, RECORDS_AT_ONCE, field_label
from annotations.collection.models import Revision
from annotations.collection.unmerging import refuse_if_merged_since
from annotations.core.batches import batched
from annotations.core.errors import Refusal

_IMPORTED_INTO = {"title": "titles", "alternative_titles": "titles", "artist": "artist_id"}


def refuse_if_changed_since(chosen: QuerySet[Revision]) -> None:
    """Reads only the revisions of records that have later ones."""
    if (oldest := chosen.aggregate(oldest=Min("pk"))["oldest"]) is None:
        return
    others = Revision.objects.undoable().filter(pk__gt=oldest, is_addition=False).exclude(pk__in=chosen)
    if not others.exists():
        return
    _refuse_if_worked_on(others.filter(painting__in=chosen.filter(is_addition=True).values("painting")))
    edits = chosen.filter(is_addition=False).order_by("-pk")
    refuse_if_merged_since(edits, oldest)
    for key in ("artist_id", "painting_id", "tag_id"):
        of_the_same = others.filter(**{f"{key}__in": edits.values(key)}).order_by("pk")
        for keys in batched(list(of_the_same.values_list("pk", flat=True)), RECORDS_AT_ONCE):
            later_ones = defaultdict(list)
            for later in Revision.objects.filter(pk__in=among(keys)).order_by("pk"):
                later_ones[getattr(later, key)].append(later)
            for revision in edits.filter(**{f"{key}__in": among(later_ones)}):
                for later in later_ones[getattr(revision, key)]:
                    if later.pk > revision.pk:
                        _refuse_if_both_touch(revision, later)


def _refuse_if_worked_on(later: QuerySet[Revision]) -> None:
    """Any change to a painting is in the way of taking it out."""
    if latest := later.order_by("pk").last():
        count = later.values("painting").distinct().count()
        message = ngettext(
            "Nothing was undone: “%(painting)s” has a later change (%(change)s). Undo that one first.",
            "Nothing was undone: %(count)s of its paintings have later changes, such as “%(painting)s” (%(change)s). "
            "Undo those first.",
            count,
        )
        raise Refusal(message % {"count": f"{count:,}", "painting": latest.painting, "change": latest.change})


def _refuse_if_both_touch(revision: Revision, later: Revision) -> None:
    shared = _fields(revision) & _fields(later)
    if "tags" in shared and not _share_a_tag(revision, later):
        shared.remove("tags")
    if not shared:
        return
    record = revision.record
    if "merged_into_id" in shared:
        raise Refusal(_("Nothing was undone: “%(record)s” was merged again. Undo that first.") % {"record": record})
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
