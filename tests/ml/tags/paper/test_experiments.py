import json
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import entr

from ml.engines import Subject
from ml.tags.mining.sentences import read
from ml.tags.paper.drift import drifted_pairs
from ml.tags.paper.experiments import Laboratory
from ml.tags.paper.judging import Judge
from ml.tags.paper.meta_tags import groupings
from ml.tags.paper.per_tag import Trend
from ml.tags.paper.recipe import Experiments
from ml.tags.paper.results import Method
from ml.training import CannotTrain
from tests.ml.tags.paper.scenes import SUBJECTS, description, embed_phrases, scenes, workshop

WORKS, SHOWN = scenes(150)
JUDGE = Judge(np.arange(100), np.arange(100, 120), np.arange(120, 150))


def run(folder, texts, **options):
    settings = Experiments(**{"autoencoder_epochs": 3, "epochs": 25, "learning_rate": 0.003} | options)
    return Laboratory(WORKS, read(texts), JUDGE, settings, workshop(folder)).run()


@pytest.fixture(scope="module")
def outcome(tmp_path_factory):
    texts = [description(number, shown) for number, shown in enumerate(SHOWN)]
    texts[100:] = [f"{text} A zebra. A zebra." for text in texts[100:]]
    return run(tmp_path_factory.mktemp("cache"), texts, high_support=1, middle_support=1, low_support=0.05)


def test_every_model_beats_the_yardsticks_where_there_is_something_to_see(outcome):
    methods = outcome[0]["spaces"][-1]["methods"]
    assert methods.keys() == set(Method)
    assert methods[Method.RANDOM]["ratio_f1"] == 1
    blind = methods[Method.COMMONEST]["mean_average_precision"]
    for method in set(Method) - {Method.RANDOM, Method.COMMONEST}:
        assert methods[method]["mean_average_precision"] > blind + 0.15, method


def test_tags_are_mined_from_the_training_paintings_alone(outcome):
    labels = {tag["label"] for tag in outcome[0]["spaces"][-1]["per_tag"]["losses"]}
    assert labels >= set(SUBJECTS)
    assert "zebra" not in labels


def test_visible_tags_have_the_lowest_validation_losses(outcome):
    losses = sorted(outcome[0]["spaces"][-1]["per_tag"]["losses"], key=lambda tag: tag["loss"])
    assert {tag["label"] for tag in losses[:4]} == set(SUBJECTS)


def test_meta_tags_shrink_the_tag_space_and_gather_words_that_go_together(outcome):
    space = outcome[0]["spaces"][-1]
    assert [study["method"] for study in space["meta_tags"]] == [Method.FINE_TUNED, Method.FROZEN]
    for study in space["meta_tags"]:
        sizes = [reduction["tags"] for reduction in study["reductions"]]
        assert sizes[0] == space["tags"] > sizes[-1]
        meta_tag = {point["label"]: point["meta_tag"] for point in study["map"]}
        assert meta_tag["sold"] == meta_tag["auction"] != meta_tag["boat"]


def test_the_results_can_be_kept_as_json_and_the_pictures_shown(outcome):
    results, sheet = outcome
    assert json.loads(json.dumps(results, allow_nan=False))["paintings"] == {"train": 100, "val": 20, "test": 30}
    assert np.array_equal(sheet.crop((0, 128, 64, 192)), WORKS[120].pixels.load())


def test_supports_that_give_no_tags_are_refused(tmp_path):
    with pytest.raises(CannotTrain, match="Choose others"):
        run(tmp_path, ["1650"] * len(WORKS))


def test_the_threshold_is_chosen_without_the_test_paintings():
    judge = Judge(np.array([0, 1]), np.array([2, 3]), np.array([4, 5]))
    marks = np.array([[True], [False]] * 3)
    figures = judge.figures(marks, np.array([[0.0], [0.0], [0.9], [0.1], [0.5], [0.2]]))
    assert (figures["f1"], figures["mean_average_precision"]) == (0, 1)


def test_performant_tags_lie_between_the_limits_and_below_the_trend():
    frequencies = np.linspace(0.05, 0.95, 19)
    losses = entr(frequencies) + entr(1 - frequencies)
    assert not Trend.through(frequencies, losses).performant(frequencies, losses, (0, 1)).any()
    losses[[1, 9, 17]] -= 0.2
    assert np.flatnonzero(Trend.through(frequencies, losses).performant(frequencies, losses, (0.2, 0.8))) == [9]


@given(st.lists(st.lists(st.integers(0, 2), min_size=3, max_size=3), min_size=1, max_size=6))
def test_each_grouping_holds_every_tag_once(rows):
    for grouping in groupings(np.array(rows, float), seed=0):
        assert sorted(np.concatenate(grouping.groups)) == list(range(len(rows)))
        assert grouping.merged(np.eye(len(rows), dtype=bool)).sum(axis=1).tolist() == [1] * len(rows)


def pairs_among(folder, tagged, dismissed=()):
    labels = list(tagged)
    lent = workshop(folder, embed_phrases=partial(embed_phrases, same_as={"vessel": "boat"}))
    pictures = np.stack([work.vector for work in WORKS])
    examples = [pictures[rows] for rows in tagged.values()]
    pairs = drifted_pairs([Subject(label) for label in labels], examples, pictures, lent, dismissed)
    return [(labels[pair.first], labels[pair.second]) for pair in pairs]


def test_two_labels_for_one_subject_are_paired_though_no_painting_has_both(tmp_path):
    tagged = {subject: [row for row, shown in enumerate(SHOWN) if subject in shown] for subject in SUBJECTS}
    tagged |= {"boat": tagged["boat"][::2], "vessel": tagged["boat"][1::2]}
    assert pairs_among(tmp_path, tagged) == [("boat", "vessel")]
    assert pairs_among(tmp_path, tagged, dismissed={(0, 4)}) == []


def test_spellings_are_paired_without_any_picture(tmp_path):
    labels = ["Family", "café", "families", "cafe", "still life", "life, still", "moon", "?", "!"]
    assert pairs_among(tmp_path, {label: [] for label in labels}) == [
        ("Family", "families"),
        ("café", "cafe"),
        ("still life", "life, still"),
    ]
