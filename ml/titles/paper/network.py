"""A transformer encoder over the grid of features, and a decoder that writes the title word by word."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ml.titles.paper.recipe import Settings
from ml.titles.paper.words import MAX_WORDS

HEAD_WIDTH = 64


class Captioner(nn.Module):
    def __init__(self, settings: Settings, *, cells: int, channels: int, words: int) -> None:
        super().__init__()
        width = HEAD_WIDTH * settings.heads
        sizes = (width, settings.heads, 2 * width, settings.dropout)
        # Normalised before each block, since the paper's schedule has no warm-up.
        self.encoder = nn.ModuleList(
            nn.TransformerEncoderLayer(*sizes, batch_first=True, norm_first=True)
            for _ in range(settings.encoder_layers)
        )
        self.decoder = nn.ModuleList(
            nn.TransformerDecoderLayer(*sizes, batch_first=True, norm_first=True)
            for _ in range(settings.decoder_layers)
        )
        self.embed_cell = nn.Linear(channels, width)
        self.cell_places = nn.Parameter(0.1 * torch.randn(cells, width))
        self.word_vectors = nn.Parameter(0.1 * torch.randn(words, width))
        self.word_places = nn.Parameter(0.1 * torch.randn(MAX_WORDS + 1, width))
        self.encoder_norm, self.decoder_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.next_word = nn.Linear(width, words)

    def look(self, grids: Tensor) -> Tensor:
        """(works, cells, channels) to (works, cells, width)."""
        states = self.embed_cell(functional.rms_norm(grids.float(), grids.shape[1:])) + self.cell_places
        for layer in self.encoder:
            states = layer(states)
        return self.encoder_norm(states)

    def write(self, seen: Tensor, titles: Tensor) -> Tensor:
        """Titles so far as (works, beams, length), to what `next_word` takes: (works, beams, length, width).

        A work's beams are laid end to end and masked from each other, so that they share one reading of the picture.
        """
        _works, beams, length = titles.shape
        states = (functional.embedding(titles, self.word_vectors) + self.word_places[:length]).flatten(1, 2)
        earlier = torch.ones(length, length, device=titles.device).tril()
        hidden = torch.block_diag(*[earlier] * beams).log()  # 0 or −∞
        for layer in self.decoder:
            states = layer(states, seen, tgt_mask=hidden, tgt_is_causal=beams == 1)
        return self.decoder_norm(states).unflatten(1, (beams, length))
