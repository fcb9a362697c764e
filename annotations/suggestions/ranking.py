"""Orders the collection by likeness to a painting, a tag or a phrase, from stored vectors alone."""

from typing import Any

import numpy as np
from django.db.models import Q, QuerySet, TextField, Value
from django.db.models.expressions import RawSQL
from django.db.models.functions import Concat, StrIndex
from numpy.typing import NDArray

from annotations.collection.cards import cards_of
from annotations.collection.models import Painting, PaintingQuerySet, PaintingTag, Tag
from annotations.collection.names import tag_key
from annotations.jobs.services import ask_worker
from annotations.suggestions import embeddings
from annotations.suggestions.index import picture_index
from annotations.suggestions.models import Decision, Outcome, TagHint
from annotations.suggestions.tasks import embed_phrases
from ml.engines import Subject
from ml.tags.default.ordering import query_vector
from ml.tags.prompts import subject_phrases, subject_vectors
from ml.tags.vocabulary import name_forms, possible_singulars, starter_subjects
from ml.vectors import Vectors

EXAMPLES_FOR_A_TAG = 200
FEW_PAINTINGS = 2_000  # so many are quicker to list than to look for in a ranking
DEEPER = 4  # each look into a ranking goes so much further than the last


def similar_paintings(painting: Painting, count: int, among: PaintingQuerySet | None = None) -> list[Painting]:
    vectors = embeddings.image_vectors([painting.image_id] if painting.image_id else [])
    others = (Painting.objects.all() if among is None else among).present().exclude(pk=painting.pk)
    return cards_of(closest_to(vectors.popitem()[1], others, count)) if vectors else []


def closest_to(query: Vectors, paintings: PaintingQuerySet, count: int) -> list[int]:
    """The ids of so many of these paintings, the closest first."""
    with picture_index() as index:
        ranking = index.ranked(query)
    return _first_of(paintings, ranking, count)


def as_ranked(paintings: PaintingQuerySet, ids: list[int]) -> PaintingQuerySet:
    if not ids:
        return paintings.none()
    # Their place in one text, since a CASE of hundreds takes Django longer than the whole search.
    place = StrIndex(Value(f",{_joined(ids)},"), Concat(Value(","), "pk", Value(","), output_field=TextField()))
    return paintings.filter(pk__in=RawSQL(_joined(ids), [])).order_by(place)


def likeliest_for_tag(label: str, tag: Tag | None, count: int) -> list[Painting] | None:
    """Of the paintings with no answer on this tag yet. None until a worker, now asked, has read its name."""
    subject = tag.subject if tag else Subject(label)
    if not subject.synonyms:
        subject = next((s for s in starter_subjects() if tag_key(s.label) == tag_key(subject.label)), subject)
    phrases = subject_phrases(subject)
    known = embeddings.phrase_vectors(phrases)
    if known.keys() != set(phrases):
        ask_worker(embed_phrases, phrases=phrases)
        return None

    decisions = Decision.objects.standing().filter(tag__in=_tags_answering_for(subject))
    tagged = PaintingTag.objects.filter(tag=tag)
    undecided = Painting.objects.present().exclude(pk__in=tagged.values("painting"))
    undecided = undecided.exclude(pk__in=decisions.values("painting"))
    (meaning,) = subject_vectors([subject], lambda wanted: np.stack([known[phrase] for phrase in wanted]))
    accepted = _latest_vectors(tagged.filter(painting__deleted=False).values_list("painting__image", flat=True))
    rejected = _latest_vectors(decisions.filter(outcome=Outcome.REJECTED).values_list("image", flat=True))
    with picture_index() as index:
        ranking = index.ranked(query_vector(meaning, accepted=accepted, rejected=rejected, typical=index.mean))
    hinted = (TagHint.objects.of_tag(tag.pk) if tag else TagHint.objects.none()).values("painting")
    first = _first_of(undecided.filter(pk__in=hinted), ranking, count)
    return cards_of(first + _first_of(undecided.exclude(pk__in=hinted), ranking, count - len(first)))


def _latest_vectors(image_ids: QuerySet[Any, Any]) -> Vectors:
    vectors = embeddings.image_vectors(filter(None, image_ids.order_by("-pk")[:EXAMPLES_FOR_A_TAG]))
    return np.array(list(vectors.values()), np.float32)


def _tags_answering_for(subject: Subject) -> QuerySet[Tag]:
    """Under any of its names, the singular and the plural included, or merged into one that is."""
    forms = name_forms(subject)
    named = Tag.objects.filter(names__key__in=forms.union(*map(possible_singulars, forms))).distinct()
    ids = [tag.pk for tag in named if not forms.isdisjoint(name_forms(tag.subject))]
    return Tag.objects.filter(Q(pk__in=ids) | Q(merged_into__in=ids))


def _first_of(paintings: PaintingQuerySet, ranking: NDArray[np.int64], count: int) -> list[int]:
    """The ids of the paintings whose pictures come first in a ranking of image ids."""
    rows = paintings.filter(image__isnull=False).order_by().values_list("image", "pk")
    found = list(rows[:FEW_PAINTINGS])
    if len(found) == FEW_PAINTINGS:
        found, depth = [], 0
        while len(found) < count and depth < len(ranking):
            further = ranking[depth : DEEPER * max(depth, count)]
            found += rows.filter(image__in=RawSQL(_joined(further.tolist()), []))
            depth += len(further)
    ranked_images = ranking[np.isin(ranking, [image for image, _pk in found])].tolist()
    places = {image: place for place, image in enumerate(ranked_images)}
    return [pk for _place, pk in sorted((places[image], pk) for image, pk in found if image in places)[:count]]


def _joined(ids: list[int]) -> str:
    """Written into the SQL, ids need no batches, and cost Django nothing."""
    return ",".join(f"{pk:d}" for pk in ids)
