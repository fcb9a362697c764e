"""Weighs the evidence: how much of the picture's true title each n-gram is expected to be."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ml.titles.default.clues import NGRAM_CLUES, NGRAMS, Clue, Evidence
from ml.vectors import Vectors

WIDTH = 64
# How each jury weighs the witnesses before any training. The network learns only corrections, so a collection too
# small to teach it anything still gets sound titles.
JURIES = (
    {Clue.MATCH: 1.8, Clue.LIKENESS: 1.0, Clue.SAME_ARTIST: 0.75},
    {Clue.MATCH: 1.8, Clue.LIKE_NEIGHBOURS: 0.7},
    {Clue.MATCH: 2.7},
)


class Weigher(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.habits: Tensor
        self.register_buffer("habits", torch.tensor([[jury.get(clue, 0.0) for jury in JURIES] for clue in Clue]))
        self.credence = _correction(len(Clue), len(JURIES))
        self.verdict = _correction(len(JURIES) + 1 + NGRAM_CLUES, 1)

    def forward(self, cases: Sequence[Evidence]) -> Tensor:
        """(cases, NGRAMS): logits."""
        clues = self._batch([case.clues for case in cases]).float()  # (cases, witnesses, clues)
        mentions = self._batch([case.mentions for case in cases]).long()  # (cases, mentions, 2)
        weights = self._batch([case.weights for case in cases]).float()  # (cases, mentions)
        ngram_clues = self._batch([case.ngram_clues for case in cases]).float()
        ngram_clues = nn.functional.pad(ngram_clues, (0, 0, 0, NGRAMS - ngram_clues.shape[1]))

        logits = (clues @ self.habits + self.credence(clues)).mT  # (cases, juries, witnesses)
        is_padding = ~clues.any(dim=2)[:, None]
        regression = clues[:, None, :, Clue.REGRESSION] / 80
        credence = torch.cat([logits.masked_fill(is_padding, -1e4).softmax(dim=2), regression], dim=1)
        witness, ngram = (mentions[:, None, :, side].expand(-1, credence.shape[1], -1) for side in (0, 1))
        votes = credence.new_zeros(*credence.shape[:2], NGRAMS)
        votes = votes.scatter_add(2, ngram, credence.gather(2, witness) * weights[:, None]).mT

        juries, regressed = votes[..., :-1], votes[..., -1:]  # (cases, NGRAMS, ...)
        correction = self.verdict(torch.cat([(juries + 1e-3).log() / 2 + 2.5, 30 * regressed, ngram_clues], dim=2))
        return (juries.mean(dim=2) / 2 + 1e-5).log() + correction.squeeze(2)

    @torch.inference_mode()
    def expected(self, case: Evidence) -> Vectors:
        return self([case])[0, : len(case.ngrams)].sigmoid().cpu().numpy()

    def _batch(self, arrays: Sequence[object]) -> Tensor:
        return pad_sequence([torch.as_tensor(array) for array in arrays], batch_first=True).to(self.habits.device)


def _correction(inputs: int, outputs: int) -> nn.Sequential:
    last = nn.Linear(WIDTH, outputs)
    nn.init.zeros_(last.weight)
    nn.init.zeros_(last.bias)
    return nn.Sequential(nn.Linear(inputs, WIDTH), nn.SiLU(), nn.Linear(WIDTH, WIDTH), nn.SiLU(), last)
