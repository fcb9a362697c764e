"""From stored pictures to stored suggestions."""

from collections.abc import Sequence
from dataclasses import asdict

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q

from annotations.collection.images import display_bytes
from annotations.collection.models import Painting, PaintingQuerySet
from annotations.suggestions import embeddings
from annotations.suggestions.engines import Engines, encoder
from annotations.suggestions.models import Suggestions
from ml.engines import Work
from ml.images import decoded
from ml.progress import Progress

HAS_SUGGESTIONS = Q(suggestions__image=F("image"))


def illustrated() -> PaintingQuerySet:
    return Painting.objects.present().filter(image__isnull=False)


def is_embedded() -> Exists:
    return Exists(embeddings.current_embeddings().filter(image=OuterRef("image")))


def out_of_date(engines: Engines) -> PaintingQuerySet:
    """Paintings whose suggestions can be renewed without the encoder, those next in the queue first."""
    current = Q(suggestions__titles_basis=engines.titles_basis, suggestions__tags_basis=engines.tags_basis)
    return illustrated().filter(is_embedded(), HAS_SUGGESTIONS).exclude(current).order_by("reviewed", "pk")


def embed_missing(painting_ids: Sequence[int], progress: Progress) -> list[Painting]:
    """Returns the paintings whose stored picture could not be read."""
    displays, unreadable = {}, []
    for painting in illustrated().filter(~is_embedded(), pk__in=painting_ids).select_related("image"):
        assert painting.image is not None
        try:
            displays[painting.image.pk] = decoded(display_bytes(painting.image))
        except OSError:
            unreadable.append(painting)
    if displays:
        vectors = encoder(progress).embed_pictures(list(displays.values()))
        embeddings.save_image_vectors(dict(zip(displays, vectors, strict=True)))
    return unreadable


def store_suggestions(painting_ids: Sequence[int], engines: Engines) -> None:
    """For those that are embedded. Titles that are still current are kept, as they cost the most."""
    facts = list(illustrated().filter(pk__in=painting_ids).values_list("pk", "image", "artist__name", "style"))
    vectors = embeddings.image_vectors(image for _pk, image, _artist, _style in facts)
    images = {pk: image for pk, image, _artist, _style in facts if image in vectors}
    works = {pk: Work(vectors[image], artist or "", style) for pk, image, artist, style in facts if pk in images}
    if not works:
        return

    stored = Suggestions.objects.filter(pk__in=works, titles_basis=engines.titles_basis)
    titles = {pk: kept for pk, image, kept in stored.values_list("pk", "image", "titles") if image == images[pk]}
    if untitled := [pk for pk in works if pk not in titles]:
        for pk, fresh in zip(untitled, engines.titles.suggest([works[pk] for pk in untitled]), strict=True):
            titles[pk] = [asdict(title) for title in fresh]
    rows = [
        Suggestions(
            painting_id=pk,
            image_id=images[pk],
            titles=titles[pk],
            titles_basis=engines.titles_basis,
            titles_version=engines.titles_version,
            tags=[asdict(tag) for tag in tags],
            tags_basis=engines.tags_basis,
            tags_version=engines.tags_version,
        )
        for pk, tags in zip(works, engines.tags.suggest(list(works.values())), strict=True)
    ]
    with transaction.atomic():
        # A picture replaced meanwhile has a job of its own, which may already have finished.
        shown = dict(Painting.objects.select_for_update().filter(pk__in=works).values_list("pk", "image"))
        Suggestions.objects.bulk_create(
            [row for row in rows if shown[row.painting_id] == row.image_id],
            update_conflicts=True,
            unique_fields=["painting"],
            update_fields=[field.name for field in Suggestions._meta.concrete_fields if not field.primary_key],
        )
