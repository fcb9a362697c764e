"""The method of Altynova, Kolycheva, Grigoriev and Semenov, "Artionyms and machine learning" (2024)."""

from dataclasses import dataclass

from ml.engines import TitleEngine
from ml.training import Recipe, TitledWork, setting


@dataclass(frozen=True)
class Settings:
    # As in the paper.
    backbone: str = setting("timm/resnet101.tv_in1k", "The network that sees the pictures: a timm model or its folder")
    epochs: int = setting(10, "Passes over the training titles", least=1, most=1000)
    batch_size: int = setting(16, "Paintings in each step", least=1, most=4096)
    learning_rate: float = setting(1e-4, "Adam's first learning rate", least=1e-7, most=1)
    decay: float = setting(0.1, "The factor by which the learning rate falls", least=0.001, most=1)
    decay_every: int = setting(3, "Epochs between two falls of the learning rate", least=1, most=1000)
    # The paper gives none of these.
    heads: int = setting(6, "Attention heads, each of which adds 64 to the transformer's width", least=1, most=16)
    encoder_layers: int = setting(1, "Layers that read the picture", least=1, most=12)
    decoder_layers: int = setting(2, "Layers that write the title", least=1, most=12)
    dropout: float = setting(0.1, "Share of units dropped in training", least=0, most=0.9)
    greedy: bool = setting(True, "Write the first title by greedy decoding, and only the others by beam search")
    beam_width: int = setting(8, "Titles that the beam search follows at once", least=2, most=32)
    seed: int = setting(0, "Seed of the random numbers", least=0, most=2**31)


RECIPE: Recipe[TitledWork, TitleEngine] = Recipe(
    "ml.titles.paper.engine", Settings, fewest_examples=20, works_a_second=10
)
