import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from ml.vectors import best_first


@settings(derandomize=True)
@given(st.lists(st.sampled_from([-np.inf, -1, 0, 0.5, 2, np.inf, np.nan])), st.integers(0, 12))
def test_best_first_is_the_start_of_a_stable_sort(scores, count):
    scores = np.array(scores, np.float32)
    assert best_first(scores, count).tolist() == np.argsort(-scores, kind="stable")[:count].tolist()
