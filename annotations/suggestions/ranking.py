"""Orders the collection by likeness to a painting or a tag, from stored vectors alone."""

import threading
from functools import cache

import numpy as np
from django.db.models import Exists, OuterRef

from annotations.collection.models import Painting, PaintingQuerySet, PaintingTag, Tag
from annotations.collection.names import tag_key
from annotations.core.batches import IDS_PER_QUERY, batched
from annotations.jobs.models import Priority
from annotations.jobs.services import enqueue_once, jobs_of
from annotations.suggestions import embeddings
from annotations.suggestions.models import Decision
from annotations.suggestions.tasks import embed_phrases
from ml.engines import Subject
from ml.index import VectorIndex
from ml.tags.prompts import subject_phrases, subject_vectors
from ml.tags.vocabulary import name_forms, starter_subjects
from ml.vectors import Vectors

_index_lock = threading.Lock()


def similar_paintings(painting: Painting, count: int) -> list[Painting]:
    vectors = embeddings.image_vectors([painting.image_id] if painting.image_id else [])
    others = Painting.objects.present().exclude(pk=painting.pk)
    return _most_alike(vectors.popitem()[1], others, count) if vectors else []


def likeliest_for_tag(label: str, tag: Tag | None, count: int) -> list[Painting] | None:
    """Of the paintings with no answer on this tag yet. None until a worker, now asked, has read its name."""
    subject = tag.subject if tag else Subject(label)
    if not subject.synonyms:
        subject = next((s for s in starter_subjects() if tag_key(s.label) == tag_key(subject.label)), subject)
    phrases = subject_phrases(subject)
    known = embeddings.phrase_vectors(phrases)
    if known.keys() != set(phrases):
        # A waiting page asks again and again, but a job that failed is for a person to retry.
        if not jobs_of(embed_phrases).not_done().filter(arguments={"phrases": phrases}).exists():
            enqueue_once(embed_phrases, priority=Priority.URGENT, phrases=phrases)
        return None

    answered = _tags_answering_for(subject)
    decided = Decision.objects.standing().filter(tag__in=answered).values("painting")
    tagged = PaintingTag.objects.filter(tag=tag).values("painting")
    undecided = Painting.objects.present().exclude(pk__in=tagged).exclude(pk__in=decided)
    (query,) = subject_vectors([subject], lambda wanted: np.stack([known[phrase] for phrase in wanted]))
    return _most_alike(query, undecided, count)


def _tags_answering_for(subject: Subject) -> list[int]:
    forms = name_forms(subject)
    decided = Tag.objects.filter(Exists(Decision.objects.filter(tag=OuterRef("pk"))))
    return [tag.pk for tag in decided if not forms.isdisjoint(name_forms(tag.subject))]


def _most_alike(query: Vectors, paintings: PaintingQuerySet, count: int) -> list[Painting]:
    with _index_lock:
        image_ids = _synced_index().ranked(query)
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
