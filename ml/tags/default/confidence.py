"""From a label's match to a first guess, and from that guess and the examples' correction to a confidence."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import expit
from torch import Tensor
from torch.nn import functional

from ml.engines import TAGS_PER_WORK
from ml.tags import measures

SLOPES = (
    0.0,
    0.25,
    0.5,
    0.75,
    1.0,
)  # log-odds for each unit of match; steeper guesses leave the examples too little say
SLOPE_SPREAD = 0.15
# Imagined paintings that match no label and have no tag. Without them, a training set of nothing but dogs would
# teach that every painting shows one.
PLAIN_PAINTINGS = 100
HEAD_START = 0.3  # examples that every tag is granted, so that one that was only ever rejected stays possible

SOFTNESS = 0.03  # below this, an estimate is mostly noise
USUAL_BLEND = (1.5, 1.5, 0.35, 1.0)  # where a small collection's weights for `_clues` stay
BLEND_PULL = 3.0
LOWEST_THRESHOLD = 0.1


def guesses_of(matches: Tensor, slopes: Tensor | float, offsets: Tensor | float) -> Tensor:
    return (slopes * matches + offsets).sigmoid()


def offsets_for(matches: Tensor, slopes: Tensor | float, counts: Tensor, paintings: int) -> Tensor:
    """For each tag, the log-odds at a match of 0 with which the first guesses add up to its count.

    So a tag that is seldom recorded gets low guesses all round, and its unknowns say nothing against its label.
    `matches` may be of a sample of the paintings.
    """
    odds, wanted = (slopes * matches).exp(), counts + HEAD_START
    scale = wanted / (paintings * odds.mean(dim=0) + PLAIN_PAINTINGS)
    for _ in range(8):
        guesses = 1 - (1 + odds * scale).reciprocal()
        scale *= wanted / (paintings * guesses.mean(dim=0) + PLAIN_PAINTINGS * scale / (1 + scale))
    return scale.log()


def best_slopes(matches: Tensor, accepted: Tensor) -> tuple[float, Tensor]:
    """How far the collection's labels can be trusted, and each tag's, which departs from that only on evidence."""

    def misfit(slope: Tensor) -> Tensor:
        log_odds = slope * matches + offsets_for(matches, slope, accepted.sum(dim=0), len(matches))
        return functional.binary_cross_entropy_with_logits(log_odds, accepted.float(), reduction="none").sum(dim=0)

    def departure(usual: Tensor) -> Tensor:
        return ((slopes - usual) / SLOPE_SPREAD).square() / 2

    slopes = torch.tensor(SLOPES)
    misfits = torch.stack([misfit(slope) for slope in slopes], dim=1)  # (tags, slopes)
    usual = slopes[(misfits.sum(dim=0) + departure(slopes[-1])).argmin()]
    return usual.item(), slopes[(misfits + departure(usual)).argmin(dim=1)]


def log_odds_of(guesses: Tensor, estimates: Tensor, blend: Sequence[float]) -> Tensor:
    """An estimate is a guess after the examples have corrected it."""
    *weights, offset = blend
    total = torch.full_like(guesses, offset)
    for weight, clue in zip(weights, _clues(guesses, estimates), strict=True):
        total.add_(clue, alpha=weight)
    return total


def best_blend(guesses: Tensor, estimates: Tensor, accepted: Tensor, offsets: Tensor) -> list[float]:
    """A logistic regression on each painting's likeliest tags, in which no clue may count against a tag."""
    best = estimates.topk(min(TAGS_PER_WORK, estimates.shape[1])).indices
    guesses, estimates, accepted = (matrix.gather(1, best).flatten() for matrix in (guesses, estimates, accepted))
    plain = offsets.sigmoid()
    weights = np.repeat([1, PLAIN_PAINTINGS / len(plain)], [len(guesses), len(plain)])
    truth = np.pad(accepted.double().numpy(), (0, len(plain)))
    guesses, estimates = torch.cat([guesses, plain]), torch.cat([estimates, plain])
    clues = torch.stack([*_clues(guesses, estimates), torch.ones_like(guesses)], dim=1).double().numpy()

    def loss_and_gradient(blend: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds, drift = clues @ blend, blend - USUAL_BLEND
        loss = weights @ (np.logaddexp(0, log_odds) - truth * log_odds) + BLEND_PULL * drift @ drift / 2
        return loss, weights * (expit(log_odds) - truth) @ clues + BLEND_PULL * drift

    bounds = [(0.1, None)] * (len(USUAL_BLEND) - 1) + [(None, None)]
    blend: list[float] = minimize(loss_and_gradient, USUAL_BLEND, jac=True, bounds=bounds).x.tolist()
    return blend


def best_threshold(confidences: Tensor, accepted: Tensor) -> float:
    """Calibrated scores reach their best F1 at half of it, which is steadier than the threshold that happened to."""
    truth, scores = accepted.numpy(), confidences.numpy()
    return max(LOWEST_THRESHOLD, measures.micro(truth, scores >= measures.best_threshold(truth, scores)).f1 / 2)


def _clues(guesses: Tensor, estimates: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """An estimate is a chance only roughly, and may lie below 0, so its logarithm is softened."""
    softened = functional.softplus(estimates, beta=1 / SOFTNESS) + SOFTNESS / 3
    return estimates, softened.log(), guesses.clamp(min=1e-12).log()
