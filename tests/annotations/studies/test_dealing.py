from collections import Counter
from datetime import timedelta
from itertools import pairwise

import pytest
from django.db.models import F
from hypothesis import given
from hypothesis import strategies as st

from annotations.studies.dealing import shuffled
from annotations.studies.models import REAL, Panel, Rater, new_secret
from annotations.studies.rating import Answer, join, record_answer
from tests.simulated_studies import simulated_study


def hands(study, count, panel=Panel.EXPERT):
    link = study.links.get(panel=panel)
    return [join(link=link, key=new_secret()).hand for _ in range(count)]


@pytest.mark.parametrize(("hand_size", "raters"), [(10, 8), (7, 9), (25, 8)])
def test_every_title_is_dealt_as_often_within_each_panel(ada, hand_size, raters):
    study = simulated_study(ada, [None] * 20, ["starter", REAL], hand_size=hand_size)
    hands(study, 1, Panel.NON_EXPERT)
    dealt = hands(study, raters)
    assert {len(set(hand)) for hand in dealt} == {hand_size}
    times, (each, over) = Counter(item for hand in dealt for item in hand), divmod(hand_size * raters, 40)
    assert Counter(times.values()) == Counter({each: 40 - over, each + 1: over})


def test_what_a_rater_leaves_unanswered_is_dealt_again(ada):
    study = simulated_study(ada, [None] * 10, hand_size=5)
    abandoned, _finished = hands(study, 2)
    for rater, answered in zip(Rater.objects.order_by("pk"), (2, 5), strict=True):
        for place in range(answered):
            record_answer(rater=rater, place=place, answer=Answer(3, "", 1), seconds=None)
    Rater.objects.update(joined_at=F("joined_at") - timedelta(hours=2))
    assert set(abandoned[2:]) < set(hands(study, 1)[0])


@given(paintings=st.integers(1, 30), titles=st.integers(1, 3))
def test_an_order_holds_the_whole_hand_and_seldom_repeats_a_painting(paintings, titles):
    painting_of = {item: item // titles for item in range(paintings * titles)}
    order = shuffled(list(painting_of), painting_of)
    assert sorted(order) == list(painting_of)
    assert sum(painting_of[a] == painting_of[b] for a, b in pairwise(order)) < titles
