"""From stored pictures to stored suggestions."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q
from django.utils.translation import gettext as _

from annotations.collection.bulk import insert_rows, replacing
from annotations.collection.images import stored_for_embedding
from annotations.collection.models import Painting, PaintingQuerySet, PaintingTag
from annotations.core.batches import batched
from annotations.suggestions import embeddings
from annotations.suggestions.engines import Engines, encoder
from annotations.suggestions.models import Suggestions
from annotations.suggestions.works import Facts, facts_of, works_from
from ml.engines import Work
from ml.progress import Progress
from ml.tags.default.ordering import certainty, informativeness

HAS_SUGGESTIONS = Q(suggestions__image=F("image"))
PICTURES_AT_ONCE = 16  # a second or two, which is how long an urgent job may have to wait
_TOLD = ("image_id", "artist", "style")  # what the engines know of a painting

Columns = dict[str, Any]  # of its `Suggestions`


def illustrated() -> PaintingQuerySet:
    return Painting.objects.present().filter(image__isnull=False)


def is_embedded() -> Exists:
    return Exists(embeddings.current_embeddings().filter(image=OuterRef("image")))


def embed_all(paintings: PaintingQuerySet, progress: Progress) -> None:
    """For long jobs, which do without the paintings that cannot be read."""
    missing = list(paintings.filter(~is_embedded(), image__isnull=False).order_by("pk").values_list("pk", flat=True))
    for number, some in enumerate(batched(missing, PICTURES_AT_ONCE)):
        embed_missing(some, progress)
        progress(_("Reading the pictures"), number * PICTURES_AT_ONCE + len(some), len(missing))


def embed_missing(painting_ids: Sequence[int], progress: Progress) -> list[Painting]:
    """Returns the paintings whose stored picture could not be read."""
    pictures, unreadable = {}, []
    for painting in illustrated().filter(~is_embedded(), pk__in=painting_ids).select_related("image"):
        assert painting.image is not None
        try:
            pictures[painting.image.pk] = stored_for_embedding(painting.image)
        except OSError:
            unreadable.append(painting)
    if pictures:
        vectors = encoder(progress).embed_pictures(list(pictures.values()))
        embeddings.save_image_vectors(dict(zip(pictures, vectors, strict=True)))
    return unreadable


def store_suggestions(painting_ids: Sequence[int], engines: Engines, *, tags_alone: bool = False) -> None:
    """For those that are embedded. A list that is still current is kept.

    `tags_alone` runs no title engine, and so passes over the paintings whose picture or attribution is new.
    """
    facts = {row.key: row for row in facts_of(Painting.objects.filter(pk__in=painting_ids))}
    bases = _stored_bases(facts)
    needs_titles = facts.keys() - {pk for pk, (basis, _other) in bases.items() if basis == engines.titles_basis}
    needs_tags = facts.keys() - {pk for pk, (_other, basis) in bases.items() if basis == engines.tags_basis}
    if tags_alone:
        needs_titles, needs_tags = set(), needs_tags & bases.keys()
    works = works_from(facts[pk] for pk in sorted(needs_tags | needs_titles))
    fresh: dict[int, Columns] = {pk: {} for pk in works}
    for columns_of, needs in ((_titles, needs_titles), (_tags, needs_tags)):
        if some := {pk: work for pk, work in works.items() if pk in needs}:
            for pk, columns in zip(some, columns_of(some, engines), strict=True):
                fresh[pk] |= columns
    if fresh:
        _write(fresh, facts)


def _stored_bases(facts: Mapping[int, Facts]) -> dict[int, tuple[str, str]]:
    """Of the suggestions that were made from these very facts."""
    stored = Suggestions.objects.filter(pk__in=facts).values_list("pk", "titles_basis", "tags_basis", *_TOLD)
    return {pk: (titles, tags) for pk, titles, tags, *told in stored if told == list(_told(facts[pk]).values())}


def _told(facts: Facts) -> Columns:
    return {column: getattr(facts, column) for column in _TOLD}


def _titles(works: Mapping[int, Work], engines: Engines) -> Iterator[Columns]:
    source = {"titles_basis": engines.titles_basis, "titles_version": engines.titles_version.name}
    for titles in engines.titles.suggest(list(works.values())):
        yield {"titles": list(map(vars, titles)), **source}


def _tags(works: Mapping[int, Work], engines: Engines) -> Iterator[Columns]:
    source = {"tags_basis": engines.tags_basis, "tags_version": engines.tags_version.name}
    had = set(PaintingTag.objects.filter(painting__in=works).values_list("painting", "tag__label"))
    for pk, tags in zip(works, engines.tags.suggest(list(works.values())), strict=True):
        news = [tag for tag in tags if (pk, tag.label) not in had]
        yield {
            "tags": list(map(vars, tags)),
            "certainty": certainty(news),
            "informativeness": informativeness(news),
            **source,
        }


@transaction.atomic
def _write(fresh: Mapping[int, Columns], facts: Mapping[int, Facts]) -> None:
    # A picture replaced meanwhile has a job of its own, which may already have finished.
    shown = dict(Painting.objects.select_for_update().filter(pk__in=fresh).values_list("pk", "image"))
    # Nor may one list join another that has meanwhile been made for another artist or style.
    unchanged = _stored_bases(facts)
    alike = defaultdict(list)
    for pk, columns in fresh.items():
        if shown[pk] == facts[pk].image_id and (pk in unchanged or {"titles", "tags"} <= columns.keys()):
            row = {"painting_id": pk, "titles": [], "tags": [], **_told(facts[pk]), **columns}
            alike[*columns, *(() if pk in unchanged else _TOLD)].append(row)
    for names, rows in alike.items():
        insert_rows(Suggestions, rows, on_conflict=replacing(Suggestions, names))
