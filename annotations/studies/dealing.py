"""Which titles a rater gets, and in what order."""

import random
from collections import Counter
from datetime import timedelta

from django.db.models import Count, QuerySet
from django.utils import timezone

from annotations.studies.models import Item, Link, Rating

HAND_HELD_FOR = timedelta(hours=1)  # after which the titles that a rater left unanswered are dealt again


def items_shown_by(link: Link) -> QuerySet[Item]:
    items = Item.objects.filter(study=link.study)
    return items if link.shows_restricted else items.exclude(sampled__in=link.study.paintings.restricted())


def deal(link: Link) -> list[int]:
    """The items that the panel has rated least. Ties go by the deck, which keeps a painting's titles together."""
    painting_of = dict(items_shown_by(link).order_by("pk").values_list("pk", "sampled"))
    hand = list(painting_of)
    if len(hand) > link.study.hand_size:
        hand = sorted(hand, key=_times_dealt(link).__getitem__)[: link.study.hand_size]
    return shuffled(hand, painting_of)


def shuffled(hand: list[int], painting_of: dict[int, int]) -> list[int]:
    """Where it can, it keeps a painting from coming twice in a row, which would look like an answer not taken."""
    waiting, order = random.SystemRandom().sample(hand, len(hand)), list[int]()
    for item in waiting:
        places = range(len(order), -1, -1)
        apart = (p for p in places if painting_of[item] not in map(painting_of.get, order[max(0, p - 1) : p + 1]))
        order.insert(next(apart, len(order)), item)
    return order


def _times_dealt(link: Link) -> Counter[int]:
    raters = link.study.raters.filter(panel=link.panel, excluded=False)
    at_work = raters.filter(link__isnull=False, joined_at__gt=timezone.now() - HAND_HELD_FOR)
    given = Rating.objects.filter(rater__in=raters).exclude(rater__in=at_work)
    times = Counter(dict(given.values_list("item").annotate(Count("pk"))))
    times.update(item for hand in at_work.values_list("hand", flat=True) for item in hand)
    return times
