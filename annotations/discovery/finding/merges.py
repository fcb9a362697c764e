from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from django.db import transaction

from annotations.collection.models import PaintingTag, Tag
from annotations.discovery.models import MergeProposal
from annotations.suggestions import embeddings
from annotations.suggestions.engines import workshop
from annotations.suggestions.pipeline import illustrated, is_embedded
from ml.progress import Progress
from ml.tags.mining.sampling import spread
from ml.tags.paper.drift import drifted_pairs

PICTURES_PER_TAG = 24
PICTURES_PREDICTED = 1_000
PICTURES_SHOWN = 6  # for each tag of a pair, with some to spare for paintings that are deleted later


def find_merges(progress: Progress) -> dict[str, Any]:
    tags = list(Tag.objects.in_use().order_by("pk"))
    seen = illustrated().filter(is_embedded())
    pictures_of = defaultdict(list)
    links = PaintingTag.objects.filter(painting__in=seen).order_by("pk")
    for tag_id, painting_id, image_id in links.values_list("tag", "painting", "painting__image").iterator():
        pictures_of[tag_id].append((painting_id, image_id))
    examples = [dict(spread(pictures_of[tag.pk], PICTURES_PER_TAG)) for tag in tags]
    predicted = spread(list(seen.order_by("pk").values_list("image", flat=True)), PICTURES_PREDICTED)
    vectors = embeddings.image_vectors({*predicted, *(image for some in examples for image in some.values())})

    positions = {tag.pk: position for position, tag in enumerate(tags)}
    dismissed = MergeProposal.objects.possible().filter(dismissed=True).values_list("first", "second")
    pairs = drifted_pairs(
        [tag.subject for tag in tags],
        [[vectors[image] for image in some.values()] for some in examples],
        np.array([vectors[image] for image in predicted]),
        workshop(progress),
        {(positions[first], positions[second]) for first, second in dismissed if {first, second} <= positions.keys()},
    )
    rows = {
        (tags[pair.first].pk, tags[pair.second].pk): MergeProposal(
            first=tags[pair.first],
            second=tags[pair.second],
            likeness=pair.likeness,
            is_spelling=pair.is_spelling,
            examples=[
                _shown(list(examples[pair.first]), examples[pair.second]),
                _shown(list(examples[pair.second]), examples[pair.first]),
            ],
        )
        for pair in pairs
    }
    with transaction.atomic():
        stored = MergeProposal.objects.undecided().values_list("pk", "first", "second")
        MergeProposal.objects.filter(pk__in=[pk for pk, *pair in stored if tuple(pair) not in rows]).delete()
        MergeProposal.objects.bulk_create(
            rows.values(),
            update_conflicts=True,
            unique_fields=["first", "second"],
            update_fields=["likeness", "is_spelling", "examples"],
        )
    return {}


def _shown(own: Sequence[int], others: Collection[int]) -> list[int]:
    """Paintings that have only this tag come first, since they show where the two differ."""
    return sorted(spread(own, PICTURES_SHOWN), key=lambda pk: pk in others)
