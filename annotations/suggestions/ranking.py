"""Orders the collection by likeness to a painting or a tag, from stored vectors alone."""

import threading
from functools import cache
from typing import Any

import numpy as np
from django.db.models import Q, QuerySet

from annotations.collection.models import Painting, PaintingQuerySet, PaintingTag, Tag
from annotations.collection.names import tag_key
from annotations.core.batches import IDS_PER_QUERY, batched
from annotations.suggestions import embeddings
from annotations.suggestions.models import Decision, Outcome, TagHint
from annotations.suggestions.questions import ask_worker
from annotations.suggestions.tasks import embed_phrases
from ml.engines import Subject
from ml.index import VectorIndex
from ml.tags.default.ordering import query_vector
from ml.tags.prompts import subject_phrases, subject_vectors
from ml.tags.vocabulary import name_forms, possible_singulars, starter_subjects
from ml.vectors import Vectors

EXAMPLES_FOR_A_TAG = 200

_index_lock = threading.Lock()


def similar_paintings(painting: Painting, count: int, among: PaintingQuerySet | None = None) -> list[Painting]:
    vectors = embeddings.image_vectors([painting.image_id] if painting.image_id else [])
    others = (Painting.objects.all() if among is None else among).present().exclude(pk=painting.pk)
    return _most_alike(vectors.popitem()[1], others, count) if vectors else []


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
    with _index_lock:
        query = query_vector(meaning, accepted=accepted, rejected=rejected, typical=_synced_index().mean)
    hinted = TagHint.objects.of_tag(tag.pk) if tag else TagHint.objects.none()
    first = _most_alike(query, undecided.filter(pk__in=hinted.values("painting")), count)
    return first + _most_alike(query, undecided.exclude(pk__in=hinted.values("painting")), count - len(first))


def _latest_vectors(image_ids: QuerySet[Any, Any]) -> Vectors:
    vectors = embeddings.image_vectors(filter(None, image_ids.order_by("-pk")[:EXAMPLES_FOR_A_TAG]))
    return np.array(list(vectors.values()), np.float32)


def _tags_answering_for(subject: Subject) -> QuerySet[Tag]:
    """Under any of its names, the singular and the plural included, or merged into one that is."""
    forms = name_forms(subject)
    named = Tag.objects.filter(names__key__in=forms.union(*map(possible_singulars, forms))).distinct()
    ids = [tag.pk for tag in named if not forms.isdisjoint(name_forms(tag.subject))]
    return Tag.objects.filter(Q(pk__in=ids) | Q(merged_into__in=ids))


def _most_alike(query: Vectors, paintings: PaintingQuerySet, count: int) -> list[Painting]:
    few = list(paintings.filter(image__isnull=False).values_list("image", flat=True)[:IDS_PER_QUERY])
    if not (few and count):
        return []
    with _index_lock:
        image_ids = _synced_index().ranked(query)
    if len(few) < IDS_PER_QUERY:  # or it might take a query for each batch of the collection to find them
        image_ids = image_ids[np.isin(image_ids, few)]
    best: list[int] = []
    for start in range(0, len(image_ids), IDS_PER_QUERY):
        rank = {image: place for place, image in enumerate(image_ids[start : start + IDS_PER_QUERY].tolist())}
        found = paintings.filter(image__in=rank).values_list("image", "pk")
        best += [pk for _image, pk in sorted(found, key=lambda row: (rank[row[0]], row[1]))]
        if len(best) >= count:
            break
    cards = Painting.objects.for_cards().in_bulk(best[:count])
    return [cards[pk] for pk in best[:count]]


@cache
def _index_of(encoder_key: str) -> VectorIndex:
    return VectorIndex()


def _synced_index() -> VectorIndex:
    """Embeddings are only ever added, so their number tells whether any are new."""
    index = _index_of(embeddings.encoder_key())
    stored = embeddings.current_embeddings()
    if stored.count() != len(index.keys):
        for some in batched(set(stored.values_list("image", flat=True)) - set(index.keys.tolist())):
            vectors = embeddings.image_vectors(some)
            index.add(list(vectors), np.stack(list(vectors.values())))
    return index
