"""Trains the default tag engine.

A label's match with the picture gives a first guess. One kernel ridge regression, shared by all tags, learns by how
much those guesses were wrong on alike paintings. It has a closed form for leaving a painting out, so the rest is
chosen on predictions for paintings that it has not seen, and none has to be held back.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from ml.engines import Subject, TagEngine, Work
from ml.stored import Model
from ml.tags.default import confidence
from ml.tags.default.answers import (
    ACCEPTED,
    REJECTED,
    REJECTION_TARGET,
    answers_as_arrays,
    answers_of,
    counts_of,
    fingerprint,
    targets_of,
)
from ml.tags.default.engine import WORKS_AT_ONCE, DefaultTags
from ml.tags.default.landmarks import Landmarks, vectors_of
from ml.tags.default.recipe import Settings
from ml.tags.default.ridge import Sums
from ml.tags.matching import GOOD_MATCH, Matcher
from ml.text import label_key
from ml.training import CannotTrain, Dataset, TaggedWork, Workshop

# The few constants are chosen on so many paintings, and the ridge on the commonest tags alone.
SAMPLE, COMMON_TAGS = 3000, 256
RIDGES = (0.7, 1.0, 1.5, 2.0, 3.0, 4.5)

FEW_EXAMPLES = 5
MOST, HARDLY_ANY = 0.8, 0.25  # of a tag's examples


def load(model: Model, workshop: Workshop) -> TagEngine:
    return DefaultTags(model, Matcher(workshop.embed_starter_phrases, workshop.embed_phrases, workshop.subjects))


def train(data: Dataset[TaggedWork], settings: Settings, workshop: Workshop) -> Model:
    examples = _shuffled(data, settings.seed)  # so that the first so many are a sample
    works = [example.work for example in examples]
    matcher = _matcher_for(examples, workshop)
    places, answers = answers_of(examples, matcher)
    counts = counts_of(answers, ACCEPTED)

    def matches_of(rows: slice) -> Tensor:
        return torch.from_numpy(matcher.matches(vectors_of(works[rows]).numpy()).take(places, axis=1))

    workshop.progress("Matching the labels", 0, 1)
    matches, targets = matches_of(slice(SAMPLE)), targets_of(answers[:SAMPLE].toarray())
    accepted = targets > 0
    usual_slope, slopes = confidence.best_slopes(matches, accepted)
    offsets = confidence.offsets_for(matches, slopes, counts, len(works))
    usual_offset = confidence.offsets_for(matches.reshape(-1, 1), usual_slope, counts.mean()[None], len(works))
    guesses = confidence.guesses_of(matches, slopes, offsets)
    # Tagged paintings are no fair sample, so an error that all of them share is not taught as true of the rest.
    totals = counts + REJECTION_TARGET * counts_of(answers, REJECTED)
    shared = (totals - len(works) * guesses.mean(dim=0)) / (len(works) + 1)

    landmarks = Landmarks.at(works[: settings.landmarks], settings)
    sums = Sums(landmarks.own_likeness(), len(places))
    for rows in _batches("Learning from the examples", works, workshop):
        errors = targets_of(answers[rows].toarray()) - confidence.guesses_of(matches_of(rows), slopes, offsets)
        sums.add(landmarks.likeness(works[rows]), errors - shared)
    regression = sums.regression()

    def features_of(rows: slice) -> Tensor:
        return landmarks.likeness(works[rows]) @ regression.projection

    workshop.progress("Calibrating", 0, 1)
    features, errors = features_of(slice(SAMPLE)), targets - guesses - shared
    common = counts.argsort(descending=True, stable=True)[:COMMON_TAGS]
    ridge = min(
        RIDGES, key=lambda each: regression.predict_left_out(features, errors, each, common).dist(errors[:, common])
    )
    estimates = guesses + regression.predict_left_out(features, errors, ridge, slice(None))
    blend = confidence.best_blend(guesses, estimates, accepted, offsets)
    confidences = confidence.log_odds_of(guesses, estimates, blend).sigmoid()
    threshold = confidence.best_threshold(confidences, accepted)

    leverages = torch.empty(len(works))  # a small piece from each batch would pin that batch's memory in the heap
    for rows in _batches("Weighing the examples", works, workshop):
        leverages[rows] = regression.leverages(features_of(rows), ridge)
    tensors = {
        "landmarks": landmarks.vectors.half(),
        "weights": regression.weights(ridge).half(),
        "slopes": slopes,
        "offsets": offsets,
        "shared": shared,
        "established": (counts >= FEW_EXAMPLES) & ~_is_under_recorded(accepted, matches, confidences >= threshold),
        "fingerprints": torch.tensor([fingerprint(work) for work in works]),
        "leverages": leverages,
    }
    facts = {
        "labels": [matcher.labels[place] for place in places],
        "landmarks": landmarks.facts(),
        "usual_slope": usual_slope,
        "usual_offset": usual_offset.item(),
        "ridge": ridge,
        "blend": blend,
        "threshold": threshold,
    }
    return Model({name: tensor.numpy() for name, tensor in tensors.items()} | answers_as_arrays(answers), facts)


def _shuffled(data: Dataset[TaggedWork], seed: int) -> list[TaggedWork]:
    examples = [example for example in (*data.train, *data.val) if example.tags or example.rejected]
    if not examples:
        raise CannotTrain("No painting has a tag yet. Accept or import some, then retrain.")
    return [examples[index] for index in np.random.default_rng(seed).permutation(len(examples))]


def _matcher_for(examples: Sequence[TaggedWork], workshop: Workshop) -> Matcher:
    """The examples may hold tags that the vocabulary does not list."""
    listed = {label_key(name) for subject in workshop.subjects for name in (subject.label, *subject.synonyms)}
    used = sorted({label for example in examples for label in example.tags | example.rejected})
    unlisted = [Subject(label) for label in used if label_key(label) not in listed]
    return Matcher(workshop.embed_starter_phrases, workshop.embed_phrases, [*workshop.subjects, *unlisted])


def _is_under_recorded(accepted: Tensor, matches: Tensor, is_confident: Tensor) -> Tensor:
    """A tag whose label finds its examples while its confidence does not: most paintings that show it lack it."""
    by_label, by_confidence = ((accepted & finds).sum(dim=0) for finds in (matches >= GOOD_MATCH, is_confident))
    return (by_label >= MOST * accepted.sum(dim=0)) & (by_confidence < HARDLY_ANY * accepted.sum(dim=0))


def _batches(step: str, works: Sequence[Work], workshop: Workshop) -> Iterator[slice]:
    for start in range(0, len(works), WORKS_AT_ONCE):
        workshop.progress(step, start, len(works))
        yield slice(start, start + WORKS_AT_ONCE)
    workshop.progress(step, len(works), len(works))
