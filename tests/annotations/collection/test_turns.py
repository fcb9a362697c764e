import gc

import pytest
from django.db import connection

from annotations.collection import turns


class Clock:
    def __init__(self):
        self.now, self.slept = 0.0, []

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds
        self.slept.append(seconds)


@pytest.mark.parametrize(("between", "pauses"), [(0, [turns.GAP_SECONDS] * 2), (1, [])])
def test_a_long_change_leaves_sqlite_alone_now_and_then_unless_it_does_anyway(db, monkeypatch, between, pauses):
    monkeypatch.setattr(turns, "time", clock := Clock())
    usual = gc.get_threshold()
    with turns.in_turns() as turn:
        for _batch in range(5):
            with turn():
                clock.now += 0.6 * turns.SECONDS_BETWEEN_GAPS
            clock.now += between
    assert list(filter(None, clock.slept)) == pytest.approx(pauses if connection.vendor == "sqlite" else [])
    assert gc.get_threshold() == usual
