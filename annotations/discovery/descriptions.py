"""The paintings that discovery reads."""

from collections.abc import Sequence

from django.db.models import Q

from annotations.collection.models import Painting, PaintingQuerySet, Split
from annotations.core.batches import batched
from ml.progress import Progress
from ml.tags.mining.sampling import spread
from ml.tags.mining.sentences import Description, read

MOST_MINED = 8_000  # paintings; a larger collection is sampled


def described() -> PaintingQuerySet:
    return Painting.objects.present().exclude(description="")


def keys_to_mine(paintings: PaintingQuerySet) -> Sequence[int]:
    """Never those of the test split, on which the tags that come of this are later judged."""
    for_testing = paintings.filter(Q(split=Split.TEST) | Q(placement__split=Split.TEST))
    return spread(list(paintings.exclude(pk__in=for_testing).order_by("pk").values_list("pk", flat=True)), MOST_MINED)


def descriptions_of(keys: Sequence[int], language: str, progress: Progress) -> list[Description]:
    texts = Painting.objects.values_list("pk", "description")
    by_key = {pk: text for some in batched(keys) for pk, text in texts.filter(pk__in=some)}
    return read([by_key[pk] for pk in keys], language, progress)
