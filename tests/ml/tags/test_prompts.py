from unittest.mock import Mock

import numpy as np
import pytest

from ml.engines import Subject
from ml.tags.prompts import subject_phrases, subject_vectors


@pytest.mark.parametrize(
    ("label", "wording"),
    [
        ("dog, deerhound", "dog, deerhound"),
        ("Boats-and_ships", "boats and ships"),
        ("桜", "桜"),
        ("{x}", "{x}"),
    ],
)
def test_a_bare_label_takes_two_phrases(label, wording):
    phrases = subject_phrases(Subject(label))
    assert len(phrases) == 2
    assert all(wording in phrase for phrase in phrases)


def test_each_new_synonym_adds_one_phrase():
    phrases = subject_phrases(Subject("dog", ("Dog", "hound", "Hound")))
    assert ["hound" in phrase for phrase in phrases] == [False, False, True]


def test_a_subject_is_the_unit_mean_of_its_own_phrases():
    embed = Mock(return_value=np.eye(5, dtype=np.float32))
    vectors = subject_vectors([Subject("dog", ("hound",)), Subject("cat")], embed)
    embed.assert_called_once()
    np.testing.assert_allclose(vectors**2, [[1 / 3, 1 / 3, 1 / 3, 0, 0], [0, 0, 0, 0.5, 0.5]], rtol=1e-6)
