"""Gives paintings back the tags that a merge replaced, and keeps what was said of them since."""

from collections import defaultdict

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotations.collection.bulk import among
from annotations.collection.history import Ledger, Links, links_of
from annotations.collection.models import Action, Painting, PaintingTag, Revision, RevisionQuerySet
from annotations.collection.names import find_tags
from annotations.collection.provenance import Origin, Provenance, provenance
from annotations.core.batches import batched
from annotations.core.errors import Refusal


def return_links(merge: list[Revision], ledger: Ledger) -> None:
    """Called once the tags have their own names again. A painting that has lost the survivor gets nothing back."""
    survivor = next(pk for revision in merge if (pk := revision.after.get("merged_into_id")))
    current = links_of(PaintingTag.objects.filter(tag=survivor))
    wanted = _former_links(merge)
    later = Revision.objects.filter(pk__gt=max(r.pk for r in merge), painting__tag_links__tag=survivor)
    retagged = later.undoable().filter(after__has_key="tags").exclude(change__action=Action.IMPORT)
    for painting, after in retagged.values_list("painting", "after"):
        if str(survivor) in after["tags"]:  # a cataloger chose the survivor herself
            wanted[painting] = dict(current[painting])

    family = {revision.tag_id for revision in merge}
    for painting, (was, now) in _imported_tags_then_and_now(later).items():
        had_the_survivor = survivor in was or current[painting][survivor]["origin"] != Origin.IMPORT
        links = wanted[painting] or (current[painting] if was and had_the_survivor else {})
        source = provenance(Origin.IMPORT) if links else current[painting][survivor]
        kept = {tag: link for tag, link in links.items() if tag not in was - now or link["origin"] != Origin.IMPORT}
        wanted[painting] = dict.fromkeys((now - was) & family, source) | kept

    changed = {pk: links for pk, links in wanted.items() if links and pk in current and links != current[pk]}
    ledger.relink({pk: {survivor: None} for pk in changed})
    ledger.relink(changed)


def refuse_if_merged_since(edits: QuerySet[Revision], oldest: int) -> None:
    """A merge leaves no revision on the paintings whose links it moves, yet it is a later change to them."""
    merges = defaultdict(list)
    later = Revision.objects.undoable().filter(change__action=Action.MERGE_TAGS, pk__gt=oldest)
    for revision in later:
        merges[revision.change_id].append(revision)
    for merge in merges.values():
        moved, family = _former_links(merge), {str(revision.tag_id) for revision in merge}
        for revision in edits.filter(pk__lt=merge[0].pk, painting__in=among(moved)):
            if family & revision.after.get("tags", {}).keys():
                raise Refusal(
                    _("Nothing was undone: a tag of “%(painting)s” was merged later (%(merge)s). Undo that first.")
                    % {"painting": revision.painting, "merge": merge[0].change.note}
                )


def undone_by_label(batch: dict[int, Revision]) -> dict[int, tuple[set[int], dict[int, Provenance | None]]]:
    """An import that ran while tags were merged recorded only their survivor. Once they are apart, its labels tell.

    By painting: the tags that have come apart since its revision, and what undoing that does to them.
    """
    unmergings = Revision.objects.filter(
        change__action=Action.UNDO, tag__isnull=False, after__has_key="merged_into_id"
    ).filter(pk__gt=min(revision.pk for revision in batch.values()))
    parted = [(pk, {tag, was["merged_into_id"]}) for pk, tag, was in unmergings.values_list("pk", "tag", "before")]
    labels = {
        pk: (revision.before["imported"]["tags"] or [], revision.after["imported"]["tags"] or [])
        for pk, revision in batch.items()
        if parted and "tags" in revision.after.get("imported", ())
    }
    by_people = links_of(PaintingTag.objects.filter(painting__in=among(labels)).exclude(origin=Origin.IMPORT))
    undone = {}
    for pk, (was, now) in _as_tags(labels).items():
        family = {tag for when, tags in parted if when > batch[pk].pk for tag in tags}
        given = dict.fromkeys(((now - was) & family) - by_people[pk].keys())
        undone[pk] = family, given | dict.fromkeys((was - now) & family, provenance(Origin.IMPORT))
    return undone


def _former_links(merge: list[Revision]) -> Links:
    links: Links = defaultdict(dict)
    for revision in merge:
        assert revision.tag_id is not None
        for source, paintings in revision.former_links or ():
            for painting in paintings:
                links[painting][revision.tag_id] = source
    return links


def _imported_tags_then_and_now(later: RevisionQuerySet) -> dict[int, tuple[set[int], set[int]]]:
    """For the paintings whose tags the museum's files have changed in these revisions."""
    then: dict[int, list[str]] = {}
    for painting, is_addition, before in later.order_by("pk").values_list("painting", "is_addition", "before"):
        if is_addition or "tags" in before.get("imported", ()):
            then.setdefault(painting, before.get("imported", {}).get("tags") or [])
    now = {
        pk: imported.get("tags", [])
        for some in batched(then)
        for pk, imported in Painting.objects.filter(pk__in=some).values_list("pk", "imported")
    }
    return _as_tags({pk: (then[pk], now[pk]) for pk in then})


def _as_tags(labels: dict[int, tuple[list[str], list[str]]]) -> dict[int, tuple[set[int], set[int]]]:
    found = find_tags({label for was, now in labels.values() for label in (*was, *now)})

    def ids(side: list[str]) -> set[int]:
        return {found[label].pk for label in side if label in found}

    return {pk: (ids(was), ids(now)) for pk, (was, now) in labels.items()}
