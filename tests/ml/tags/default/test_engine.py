from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from ml.engines import TAGS_PER_WORK, Subject, Work
from ml.stored import Model
from ml.tags import measures
from ml.tags.default import learning
from ml.tags.default.recipe import RECIPE, Settings
from ml.text import label_key
from ml.training import CannotTrain, Dataset, TaggedWork, Workshop
from ml.vectors import unit
from tests.made_up_paintings import embed, painting_of, suggested

# The museum's tag for each thing that is shown. No encoder could guess what "Group B" means.
TAGS = {"windmill": "windmill", "zeppelin": "zeppelin", "skull": "Group B", "snow": "Group C"}


def paintings(count, *shown, seed=0, **known):
    noise = unit(np.random.default_rng([seed, *" ".join(shown).encode()]).normal(size=(count, 512)))
    return [Work(unit(0.5 * painting_of(*shown).vector + row), **known) for row in noise]


def tagged(works, *tags, rejected=()):
    return [TaggedWork(work, frozenset(tags), frozenset(rejected)) for work in works]


def collection():
    return [example for shown, tag in TAGS.items() for example in tagged(paintings(25, shown), tag)]


def workshop(subjects, **more):
    return Workshop(embed, embed, Path(), [Subject(s) if isinstance(s, str) else s for s in subjects], **more)


def trained(examples, subjects=(), **chosen):
    return Model.from_bytes(RECIPE.train(Dataset(examples), Settings(**chosen), workshop(subjects)).to_bytes())


def engine_for(examples, **chosen):
    labels = sorted({label for example in examples for label in example.tags | example.rejected})
    return RECIPE.load(trained(examples, labels, **chosen), workshop(labels))


def scores(engine, works, label):
    return measures.scores_of(engine.suggest(works, None), [label])[0][:, 0]


def share_suggested(engine, works, label):
    return np.mean([label in suggested(tags) for tags in engine.suggest(works)])


@pytest.fixture(scope="module")
def model():
    return trained(collection(), TAGS.values())


@pytest.fixture(scope="module")
def engine(model):
    return RECIPE.load(model, workshop(TAGS.values()))


@pytest.mark.parametrize(("shown", "tag"), TAGS.items())
def test_a_tag_is_learnt_whatever_its_label_means(engine, shown, tag):
    for tags in engine.suggest(paintings(10, shown, seed=1)):
        assert tags[0].label == tag
        assert set(suggested(tags)) & set(TAGS.values()) == {tag}


def test_starter_subjects_are_still_offered_after_the_museums_own(engine):
    (tags,) = engine.suggest(paintings(1, "zeppelin", "lighthouse"))
    assert suggested(tags)[0] == "zeppelin"
    assert "lighthouse" in suggested(tags)


def test_each_example_makes_a_tag_likelier_on_alike_paintings():
    skulls, others = paintings(16, "skull"), tagged(paintings(30, "snow"), "Group C")
    unseen = paintings(20, "skull", seed=1)
    means = [scores(engine_for(others + tagged(skulls[:n], "Group B")), unseen, "Group B").mean() for n in (1, 4, 16)]
    assert 2 * means[0] < means[1] < means[2] / 2


def test_a_rejection_counts_against_a_tag_and_a_missing_tag_does_not_stop_it():
    lighthouses, unseen = paintings(20, "lighthouse", "snow"), paintings(20, "lighthouse", "snow", seed=1)
    first = tagged(paintings(1, "lighthouse"), "lighthouse")
    unknown = engine_for(collection() + first + tagged(lighthouses, "Group C"))
    rejected = engine_for(collection() + first + tagged(lighthouses, "Group C", rejected=["lighthouse"]))
    assert share_suggested(unknown, unseen, "lighthouse") == 1
    assert share_suggested(rejected, unseen, "lighthouse") == 0
    assert scores(rejected, unseen, "lighthouse").mean() < scores(unknown, unseen, "lighthouse").mean() / 2


def test_one_rejection_holds_for_a_copy_and_not_for_other_paintings():
    refused, other = paintings(2, "lighthouse")
    engine = engine_for(collection() + tagged([refused], rejected=["lighthouse"]))
    assert ["lighthouse" in suggested(tags) for tags in engine.suggest([refused, other])] == [False, True]


def test_examples_of_one_tag_alone_do_not_put_it_on_everything():
    engine = engine_for(tagged(paintings(20, "zeppelin"), "zeppelin"))
    assert share_suggested(engine, paintings(20, "zeppelin", seed=1), "zeppelin") > 0.9
    assert scores(engine, paintings(20, "snow"), "zeppelin").max() < 0.1


def test_confidence_is_the_share_of_alike_paintings_that_have_the_tag():
    skulls = paintings(200, "skull")
    engine = engine_for(tagged(skulls[:120], "Group B") + tagged(skulls[120:], "Group D") + collection()[:50])
    unseen = paintings(100, "skull", seed=1)
    assert scores(engine, unseen, "Group B").mean() == pytest.approx(0.6, abs=0.1)
    assert scores(engine, unseen, "Group D").mean() == pytest.approx(0.4, abs=0.1)


def test_the_artist_tells_alike_pictures_apart_however_the_name_is_written():
    by_one = tagged(paintings(20, "snow", artist="Berthe Morisot"), "Group B")
    engine = engine_for(by_one + tagged(paintings(20, "snow", seed=1, artist="Hokusai"), "Group C"))
    for artist, tag in (("MORISOT, Berthe", "Group B"), ("hokusai", "Group C")):
        assert {tags[0].label for tags in engine.suggest(paintings(10, "snow", seed=2, artist=artist))} == {tag}


@pytest.mark.parametrize("told", [{}, {"artist": "Someone New", "style": "Pop Art"}])
def test_a_missing_or_new_artist_and_style_do_not_lower_the_confidence(told):
    known = {"artist": "Hokusai", "style": "Ukiyo-e"}
    engine = engine_for(collection()[:75] + tagged(paintings(25, "snow", **known), "Group C"))
    usual, lacking = (scores(engine, paintings(20, "snow", seed=1, **facts), "Group C") for facts in (known, told))
    assert lacking.mean() == pytest.approx(usual.mean(), abs=0.08)


def test_a_training_painting_is_scored_as_if_it_were_new():
    (work,) = paintings(1, "skull", seed=1, key=7)
    with_it = engine_for(collection() + tagged([work], "Group C", rejected=["windmill"]))
    without = engine_for(collection())
    for label in ("Group B", "Group C"):
        assert scores(with_it, [work], label) == pytest.approx(scores(without, [work], label), abs=0.05)
    assert scores(with_it, [replace(work, key=None)], "Group C") > 0.5

    (tags,) = with_it.suggest([work])
    assert suggested(tags)[0] == "Group B"
    assert len(tags) == TAGS_PER_WORK
    assert not {"Group C", "windmill"} & {tag.label for tag in tags}

    (new_picture,) = paintings(1, "snow", seed=1, key=7)
    assert with_it.suggest([new_picture]) == with_it.suggest([replace(new_picture, key=None)])


def test_the_vocabulary_may_change_after_training(model):
    today = [Subject("Vanities", ("Group B", "Group C")), "windmill", "dirigible"]
    engine = RECIPE.load(model, workshop(today))
    for shown, tag in (("skull", "Vanities"), ("snow", "Vanities"), ("dirigible", "dirigible")):
        (tags,) = engine.suggest(paintings(1, shown, seed=1), None)
        assert tag in suggested(tags)
        assert not {"Group B", "Group C", "zeppelin"} & {tag.label for tag in tags}


def test_with_none_of_its_tags_left_it_offers_starter_subjects():
    engine = RECIPE.load(trained(tagged(paintings(3, "snow"), "Group C")), workshop([]))
    assert suggested(engine.suggest(paintings(1, "skull"))[0])[0] == "skull"


def test_a_collection_larger_than_its_landmarks_and_its_sample_is_learnt_from_whole(monkeypatch):
    monkeypatch.setattr(learning, "SAMPLE", 40)
    monkeypatch.setattr(learning, "WORKS_AT_ONCE", 16)
    engine = engine_for(collection(), landmarks=30)
    for shown, tag in TAGS.items():
        unseen = paintings(10, shown, seed=1)
        means = {label: scores(engine, unseen, label).mean() for label in TAGS.values()}
        assert means.pop(tag) > 5 * max(means.values())


@pytest.mark.parametrize("label", ["Group B", "zeppelin", "lighthouse"])
def test_a_scorer_gives_the_log_odds_of_the_confidence(engine, label):
    works = paintings(2, "skull", "lighthouse", seed=1) + paintings(1, "zeppelin", seed=1)
    pictures = torch.tensor(np.stack([work.vector for work in works]), requires_grad=True)
    log_odds = engine.scorer(label).score(pictures)
    assert log_odds.sigmoid().tolist() == pytest.approx(scores(engine, works, label), rel=1e-3)
    assert torch.autograd.grad(log_odds.sum(), pictures)[0].abs().sum() > 0
    assert engine.scorer("no such tag") is None


def test_nothing_to_learn_from_is_refused():
    with pytest.raises(CannotTrain, match="No painting has a tag"):
        trained(tagged(paintings(3, "snow")))


names = st.frozensets(st.sampled_from(["dog", "Dogs", "DOG", "cow", "cattle", "-", "桜"]), max_size=3)
works = st.builds(
    replace,
    st.sampled_from(paintings(3, "dog")),
    artist=st.sampled_from(["", "?", "Ōkyo"]),
    style=st.text(max_size=3),
    key=st.none() | st.integers(1, 3),
)
examples = st.builds(TaggedWork, works, names, names).filter(lambda example: example.tags or example.rejected)


@settings(max_examples=25)
@given(examples=st.lists(examples, min_size=1, max_size=8), limit=st.integers(0, 30))
def test_any_examples_give_a_sound_ranking(examples, limit):
    engine, work = engine_for(examples), examples[0].work
    (every,), (best,), (usual,) = (engine.suggest([work], count) for count in (None, limit, TAGS_PER_WORK))
    assert len({label_key(tag.label) for tag in every}) == len(every)
    assert all(type(tag.score) is float and 0 <= tag.score <= 1 for tag in every)
    for tags in (every, best):
        assert [tag.score for tag in tags] == sorted((tag.score for tag in tags), reverse=True)
    assert len(best) == limit
    assert set(best) <= set(every)
    assert suggested(usual) == suggested(every)
