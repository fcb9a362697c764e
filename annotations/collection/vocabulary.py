"""The museum's own list of tags: adding, removing and merging them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

from django.db.models import Count, QuerySet
from django.utils.translation import gettext as _

from annotations.accounts.models import User
from annotations.collection.history import locked, recording
from annotations.collection.models import Action, Change, Painting, PaintingTag, Revision, Tag
from annotations.collection.names import name_taken, synonyms_beside, vocabulary_among
from annotations.collection.outcomes import Outcome
from annotations.collection.provenance import Origin, Provenance
from annotations.collection.terms import Term, enter_terms
from annotations.core.errors import Refusal
from annotations.core.text import one_line

MAX_MERGED = 50  # tags at once


def painting_counts(links: QuerySet[PaintingTag]) -> dict[int, int]:
    """By tag, for all the links of some tags. Taking the few deleted paintings off saves looking up every link's."""
    of_deleted = PaintingTag.objects.filter(painting__in=Painting.objects.restorable())
    deleted, counted = Counter(of_deleted.values_list("tag", flat=True)), links.values_list("tag").annotate(Count("pk"))
    return defaultdict(int, {tag: count - deleted[tag] for tag, count in counted})


def add_tag(*, by: User, label: str, synonyms: Iterable[str] = (), uri: str = "") -> Change:
    """It belongs to the vocabulary from now on, whether or not a painting has it. Refuses a name that is in use."""
    term = Term(one_line(label), [one_line(name) for name in synonyms], uri.strip())
    with recording(Change(action=Action.ADD_TAG, user=by, note=term.label)) as ledger:
        (entry,) = enter_terms(ledger, [term])
        if entry.remarks:
            raise Refusal(entry.remarks[0])
        if entry.tag and entry.outcome != Outcome.ADDED:
            raise Refusal(name_taken(term.label, entry.tag))
    return ledger.change


def remove_tag(*, by: User, tag_id: int) -> Change:
    with recording(Change(action=Action.REMOVE_TAG, user=by)) as ledger:
        tag = locked(Tag, tag_id)
        refuse_if_merged(tag)
        if link := tag.links.order_by("painting__deleted").first():
            message = (
                _("“%(tag)s” was not removed: “%(painting)s”, among the deleted paintings, has it.")
                if link.painting.deleted
                else _("“%(tag)s” was not removed: “%(painting)s” has it.")
            )
            raise Refusal(message % {"tag": tag, "painting": link.painting})
        if not tag.listed:
            raise Refusal(_not_in_vocabulary(tag))
        ledger.change.note = tag.label
        ledger.revise(tag, {"listed": False, "synonyms": [], "uri": "", "other_uris": []})
    return ledger.change


def merge_tags(*, by: User, into_id: int, tag_ids: Collection[int]) -> Change:
    """The survivor takes the others' paintings, names and URIs. `tag_ids` may include it."""
    with recording(Change(action=Action.MERGE_TAGS, user=by)) as ledger:
        merged = _locked_for_merging([into_id, *tag_ids])
        survivor = merged.pop(0)
        ledger.change.note = f"{'; '.join(tag.label for tag in merged)} → {survivor}"
        replaced = {tag.pk: _grouped(tag.links.all()) for tag in merged}
        moving = PaintingTag.objects.filter(tag__in=merged).values("painting")
        replaced[survivor.pk] = _grouped(survivor.links.filter(painting__in=moving))
        for tag in merged:
            _move_links(tag, survivor)

        merged_earlier = Tag.objects.filter(merged_into__in=merged).select_for_update()
        ledger.revise_many([(tag, {"merged_into_id": survivor.pk}) for tag in (*merged, *merged_earlier)])
        everyone = [survivor, *merged]
        uris = list(dict.fromkeys(uri for tag in everyone for uri in tag.uris))
        names = (name for tag in everyone for name in (tag.label, *tag.synonyms))
        values = {
            "synonyms": synonyms_beside(survivor.label, names),
            "uri": uris[0] if uris else "",
            "other_uris": uris[1:],
            "listed": any(tag.listed for tag in everyone),
        }
        ledger.revise(survivor, values)
        for tag_id, links in replaced.items():
            Revision.objects.filter(change=ledger.change, tag=tag_id).update(former_links=links)
    return ledger.change


def _locked_for_merging(tag_ids: Sequence[int]) -> list[Tag]:
    """Each once, and in this order."""
    wanted = list(dict.fromkeys(tag_ids))
    if not 2 <= len(wanted) <= MAX_MERGED:
        raise Refusal(_("Choose from two to %(limit)s tags to merge.") % {"limit": MAX_MERGED})
    found = Tag.objects.select_for_update().order_by("pk").in_bulk(wanted)
    if len(found) < len(wanted):
        raise Refusal(_("One of these tags does not exist."))
    for pk in found.keys() - vocabulary_among(found):
        refuse_if_merged(found[pk])
        raise Refusal(_not_in_vocabulary(found[pk]))
    return [found[pk] for pk in wanted]


def refuse_if_merged(tag: Tag) -> None:
    if tag.merged_into:
        raise Refusal(_("“%(tag)s” has been merged into “%(other)s”.") % {"tag": tag, "other": tag.merged_into})


def _not_in_vocabulary(tag: Tag) -> str:
    return _("“%(tag)s” is no longer in the vocabulary.") % {"tag": tag}


def _move_links(tag: Tag, survivor: Tag) -> None:
    """Of two links on one painting a person's outlives an import's, which the next import might take back."""
    by_people = tag.links.exclude(origin=Origin.IMPORT).values("painting")
    survivor.links.filter(origin=Origin.IMPORT, painting__in=by_people).delete()
    tag.links.filter(painting__in=survivor.links.values("painting")).delete()
    tag.links.update(tag=survivor)


def _grouped(links: QuerySet[PaintingTag]) -> list[tuple[dict[str, str], list[int]]]:
    fields = list(Provenance.__annotations__)
    paintings = defaultdict(list)
    for painting, *source in links.values_list("painting", *fields):
        paintings[tuple(source)].append(painting)
    return [(dict(zip(fields, source, strict=True)), ids) for source, ids in paintings.items()]
