from unittest.mock import Mock

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from ml.engines import TAGS_PER_WORK, Subject, Work
from ml.tags.matching import MAX_SUGGESTED
from ml.tags.starter import StarterTags
from ml.text import label_key
from ml.vectors import unit
from tests.made_up_paintings import STARTERS, embed, painting_of, suggested


def embed_tiny(phrases):
    return unit(embed(phrases)[:, :16])


def tags_for(work, own=(), limit=TAGS_PER_WORK):
    return StarterTags(embed, embed, own).suggest([work], limit)[0]


def test_what_a_painting_shows_is_suggested_best_first():
    assert suggested(tags_for(painting_of("windmill", "snow", "skull")))[:3] == ["windmill", "snow", "skull"]


def test_a_subject_brings_those_that_it_implies():
    assert {"saint", "religious scene"} <= set(suggested(tags_for(painting_of("Saint Jerome"))))


def test_of_rival_subjects_only_the_best_is_suggested():
    tags = tags_for(painting_of("Saint Jerome", "Saint Peter"))
    assert [(tag.label, tag.suggested) for tag in tags[:2]] == [
        ("Saint Jerome", True),
        ("Saint Peter", False),
    ]


def test_of_near_synonyms_only_one_is_suggested():
    def embed_as_skull(phrases):
        return embed([phrase.replace("cranium", "skull") for phrase in phrases])

    tags = StarterTags(embed, embed_as_skull, [Subject("cranium")]).suggest([painting_of("skull")])[0]
    assert {tag.label for tag in tags[:2]} == {"skull", "cranium"}
    assert [tag.suggested for tag in tags[:2]] == [True, False]


@pytest.mark.parametrize("labels", [("zeppelin", "snow"), ("snow", "zeppelin")])
def test_own_and_starter_tags_rank_by_their_match_alone(labels):
    tags = tags_for(painting_of(*labels), [Subject("zeppelin")])
    assert tuple(tag.label for tag in tags[:2]) == labels


@pytest.mark.parametrize(
    ("own", "starter"),
    [
        (Subject("dog"), "dog"),
        (Subject("Still-Life"), "still life"),
        (Subject("cow"), "cattle"),
        (Subject("Hund", ("dog",)), "dog"),
        (Subject("dogs"), "dog"),
        (Subject("churches"), "church"),
        (Subject("butterflies"), "butterfly"),
        (Subject("flower"), "flowers"),
    ],
)
def test_an_own_tag_only_renames_the_starter_tag_that_it_equals(own, starter):
    work = painting_of(starter, "snow")
    before, after = tags_for(work, limit=None), tags_for(work, [own], limit=None)
    assert [tag.label for tag in after] == [own.label if t.label == starter else t.label for t in before]
    assert [(tag.score, tag.suggested) for tag in after] == [(tag.score, tag.suggested) for tag in before]


def test_two_own_tags_for_one_starter_tag_both_stay():
    tags = tags_for(painting_of("cattle"), [Subject("cow"), Subject("Cattle")], limit=None)
    assert tags[0].label == "Cattle"
    assert "cow" in [tag.label for tag in tags]


@pytest.mark.parametrize("shown", ["cup", "jug"])
def test_an_own_tag_for_two_starter_tags_matches_either(shown):
    tags = tags_for(painting_of(shown), [Subject("crockery", ("cup", "jug"))], limit=None)
    assert tags[0].label == "crockery"
    assert len(tags) == len(STARTERS) - 1


def test_the_starter_phrases_are_one_call_that_own_tags_do_not_change():
    embed_starter, embed_own = Mock(wraps=embed), Mock(wraps=embed)
    StarterTags(embed_starter, embed_own)
    embed_own.assert_not_called()
    StarterTags(embed_starter, embed_own, [Subject("dog", ("cur",)), Subject("zeppelin"), Subject("kite")])
    embed_own.assert_called_once()
    first, second = embed_starter.call_args_list
    assert first == second
    assert len(first.args[0]) <= 1300


def test_an_encoder_that_tells_nothing_apart_still_gives_a_suggestion():
    def embed_alike(phrases):
        return unit(np.ones((len(phrases), 4)))

    tags = StarterTags(embed_alike, embed_alike).suggest([Work(unit(np.ones(4)))])[0]
    assert tags[0].suggested
    assert all(0 < tag.score < 1 for tag in tags)


@pytest.mark.parametrize("label", ["dog", "animal", "crockery", "zeppelin"])
def test_a_scorer_gives_the_log_odds_of_the_tags_score(label):
    engine = StarterTags(embed, embed, [Subject("crockery", ("cup", "jug")), Subject("zeppelin")])
    works = [painting_of("dog", "jug"), painting_of("zeppelin")]
    scores = [next(tag.score for tag in tags if tag.label == label) for tags in engine.suggest(works, None)]
    log_odds = engine.scorer(label).score(torch.tensor(np.stack([work.vector for work in works])))
    assert log_odds.sigmoid().tolist() == pytest.approx(scores, abs=1e-5)
    assert engine.scorer("no such tag") is None


names = st.sampled_from(["dog", "Dogs", "DOG", "cow", "cattle", "ship", "boat"]) | st.text(min_size=1, max_size=6)
subjects = st.builds(Subject, names, st.lists(names, max_size=3).map(tuple))


@settings(derandomize=True, deadline=None, max_examples=40)
@given(own=st.lists(subjects, max_size=6), seed=st.integers(0, 1000), limit=st.integers(0, 30))
def test_any_vocabulary_gives_a_sound_ranking(own, seed, limit):
    engine = StarterTags(embed_tiny, embed_tiny, own)
    works = [Work(vector) for vector in unit(np.random.default_rng(seed).normal(size=(3, 16)))]
    tags = engine.suggest(works, None)[1]

    keys = [label_key(tag.label) for tag in tags]
    assert len(keys) == len(set(keys))
    assert {label_key(subject.label) for subject in own} <= set(keys)
    scores = [tag.score for tag in tags]
    assert scores == sorted(scores, reverse=True)
    assert all(type(score) is float and 0 <= score <= 1 for score in scores)
    assert tags[0].suggested
    assert len(suggested(tags)) <= MAX_SUGGESTED
    assert suggested(tags) == suggested(tags[:TAGS_PER_WORK])
    assert engine.suggest([works[1]], limit) == [tags[:limit]]
