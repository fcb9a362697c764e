import subprocess
import sys

import numpy as np
import pytest

from ml.engines import ScoredTag
from ml.tags.default.ordering import certainty, informativeness, query_vector
from ml.vectors import unit


def tags(*scores):
    return [ScoredTag(str(number), score, score > 0.005) for number, score in enumerate(scores)]


def test_sure_suggestions_are_the_most_certain_and_doubtful_ones_the_most_informative():
    sure, doubtful, blank = tags(0.95, 0.9, 0.01), tags(0.5, 0.4, 0.01), tags(0.004, 0.0)
    assert certainty(sure) > 0.9 > certainty(doubtful) > certainty(blank) == certainty([]) == 0
    assert informativeness(blank) > informativeness(doubtful) > informativeness(tags(0.5)) > informativeness(sure)
    assert informativeness(tags(1.0, 0.0)) == informativeness(tags(1.0, 1.0)) == informativeness([]) == 0


def test_a_query_moves_towards_the_accepted_and_away_from_the_rejected():
    label, typical, good, bad = np.eye(4, dtype=np.float32)
    none = np.array([], np.float32)
    assert query_vector(label, accepted=none, rejected=none, typical=typical) == pytest.approx(label)

    accepted, rejected = np.tile(typical + good, (8, 1)), np.tile(typical + bad, (8, 1))
    few, many = (query_vector(label, accepted=accepted[:n], rejected=rejected[:n], typical=typical) for n in (1, 8))
    assert many @ label > many @ good > few @ good > many @ typical == 0 > few @ bad > many @ bad
    assert many == pytest.approx(unit(many))


def test_the_web_process_can_use_it_without_pytorch():
    code = "import sys, ml.tags.default.ordering, ml.tags.default.recipe; print({'torch', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
