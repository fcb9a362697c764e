"""From stored pictures to stored suggestions."""

from collections.abc import Sequence
from dataclasses import asdict

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, Value
from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _

from annotations.collection.images import display_bytes
from annotations.collection.models import Painting, PaintingQuerySet, PaintingTag
from annotations.core.batches import batched
from annotations.suggestions import embeddings
from annotations.suggestions.engines import Engines, encoder
from annotations.suggestions.models import Suggestions
from annotations.suggestions.works import facts_of, works_from
from ml.images import decoded
from ml.progress import Progress
from ml.tags.default.ordering import certainty, informativeness

HAS_SUGGESTIONS = Q(suggestions__image=F("image"))
PICTURES_AT_ONCE = 16  # a second or two, which is how long an urgent job may have to wait


def illustrated() -> PaintingQuerySet:
    return Painting.objects.present().filter(image__isnull=False)


def is_embedded() -> Exists:
    return Exists(embeddings.current_embeddings().filter(image=OuterRef("image")))


def out_of_date(engines: Engines) -> PaintingQuerySet:
    """Paintings whose suggestions can be renewed without the encoder, those next in the queue first."""
    current = Q(
        suggestions__titles_basis=engines.titles_basis,
        suggestions__tags_basis=engines.tags_basis,
        suggestions__artist=Coalesce("artist__name", Value("")),
        suggestions__style=F("style"),
    )
    return illustrated().filter(is_embedded(), HAS_SUGGESTIONS).exclude(current).order_by("reviewed", "pk")


def embed_all(paintings: PaintingQuerySet, progress: Progress) -> None:
    """For long jobs, which do without the paintings that cannot be read."""
    missing = list(paintings.filter(~is_embedded(), image__isnull=False).order_by("pk").values_list("pk", flat=True))
    for number, some in enumerate(batched(missing, PICTURES_AT_ONCE)):
        embed_missing(some, progress)
        progress(_("Reading the pictures"), number * PICTURES_AT_ONCE + len(some), len(missing))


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
    facts = {row.key: row for row in facts_of(Painting.objects.filter(pk__in=painting_ids))}
    works = works_from(facts.values())
    if not works:
        return

    stored = Suggestions.objects.filter(pk__in=works, titles_basis=engines.titles_basis)
    titles = {
        pk: kept
        for pk, kept, *told in stored.values_list("pk", "titles", "image", "artist", "style")
        if told == [facts[pk].image_id, facts[pk].artist, facts[pk].style]
    }
    if untitled := [pk for pk in works if pk not in titles]:
        for pk, fresh in zip(untitled, engines.titles.suggest([works[pk] for pk in untitled]), strict=True):
            titles[pk] = [asdict(title) for title in fresh]
    had = set(PaintingTag.objects.filter(painting__in=works).values_list("painting", "tag__label"))
    rows = [
        Suggestions(
            painting_id=pk,
            image_id=facts[pk].image_id,
            artist=facts[pk].artist,
            style=facts[pk].style,
            titles=titles[pk],
            titles_basis=engines.titles_basis,
            titles_version=engines.titles_version.name,
            tags=[asdict(tag) for tag in tags],
            certainty=certainty(news := [tag for tag in tags if (pk, tag.label) not in had]),
            informativeness=informativeness(news),
            tags_basis=engines.tags_basis,
            tags_version=engines.tags_version.name,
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
