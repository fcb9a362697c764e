"""Beam search for many works at once. With one beam, it is greedy decoding."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from ml.titles.paper.network import Captioner
from ml.titles.paper.words import END, FIRST_WORD, MAX_WORDS, START

LEAST_END_PROBABILITY = 0.05  # below it, a beam holds a fragment such as "Still"


class Draft(NamedTuple):
    words: list[int]
    likelihood: float  # the geometric mean over its words and its end
    must_end: bool  # the end was likelier than any word


def beam_search(network: Captioner, seen: Tensor, width: int, repeatable: Tensor) -> list[list[Draft]]:
    """For each work, the titles on its beams that could end where they stand, the shortest first."""
    works = len(seen)
    titles = torch.full((works, 1, 1), START, device=seen.device)  # (works, beams, length)
    totals = torch.zeros(works, 1, device=seen.device)  # each beam's log-probability
    drafts: list[list[Draft]] = [[] for _ in range(works)]

    for length in range(MAX_WORDS + 1):
        odds = network.next_word(network.write(seen, titles)[:, :, -1]).float().log_softmax(-1)  # (works, beams, words)
        used = torch.zeros_like(odds, dtype=torch.bool).scatter(-1, titles, True) & ~repeatable
        used[..., :FIRST_WORD] = True
        onward = odds.masked_fill(used, -math.inf)
        if length:
            likelihoods = ((totals + odds[..., END]) / (length + 1)).exp()
            must_end = odds[..., END] >= onward.amax(-1)
            likelihoods *= must_end | (odds[..., END].exp() >= LEAST_END_PROBABILITY)
            columns = titles[..., 1:].tolist(), likelihoods.tolist(), must_end.tolist()
            for own, *beams in zip(drafts, *columns, strict=True):
                own += (draft for draft in map(Draft, *beams) if draft.likelihood)

        extended = (totals[..., None] + onward).flatten(1)
        totals, best = extended.topk(min(width, extended.shape[1]))
        beam, word = best // odds.shape[-1], best % odds.shape[-1]
        titles = torch.cat([titles.take_along_dim(beam[..., None], dim=1), word[..., None]], dim=-1)
    return drafts
