from io import BytesIO

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ml.index import VectorIndex
from ml.vectors import unit


@given(st.lists(st.integers(1, 1500), max_size=5), st.integers(0, 99))
def test_ranking_follows_the_exact_cosine_however_the_rows_arrived(sizes, seed):
    random = np.random.default_rng(seed)
    vectors = unit(random.normal(size=(sum(sizes), 128)))
    query = unit(random.normal(size=128))
    index = VectorIndex(BytesIO())
    for end, size in zip(np.cumsum(sizes), sizes, strict=True):
        index.add(range(end - size, end), vectors[end - size : end])

    ranked = index.ranked(query)

    assert sorted(ranked) == list(range(sum(sizes)))
    assert (np.diff(vectors[ranked] @ query) < 0.005).all()


@given(st.lists(st.integers(1, 1500), min_size=1, max_size=3), st.floats(0, 1), st.integers(0, 99))
def test_the_closest_earlier_rows_are_those_of_the_exact_cosine(sizes, share, seed):
    vectors = unit(np.random.default_rng(seed).normal(size=(sum(sizes), 128)))
    index = VectorIndex(BytesIO())
    for end, size in zip(np.cumsum(sizes), sizes, strict=True):
        index.add(range(end - size, end), vectors[end - size : end])
    start = int(share * (len(vectors) - 1))

    for row, found in enumerate(index.closest_earlier(vectors[start : start + 4], start, 3), start):
        exact = vectors[:row] @ vectors[row]
        assert np.allclose(list(found.values()), np.sort(exact)[::-1][:3], atol=0.005)
        assert np.allclose(list(found.values()), exact[list(found)], atol=0.005)


def test_rows_that_met_a_full_disk_can_be_added_again():
    class SmallFile(BytesIO):
        def flush(self):
            if self.tell() > room:
                raise OSError("full")

    vectors, index, room = np.eye(4, dtype=np.float32), VectorIndex(SmallFile()), 10
    index.add([0], vectors[:1])
    with pytest.raises(OSError, match="full"):
        index.add([1, 2], vectors[1:3])
    room = 100
    index.add([3, 2, 1], vectors[:0:-1])
    assert [index.ranked(vector)[0] for vector in vectors] == [0, 1, 2, 3]
