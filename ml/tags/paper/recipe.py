from dataclasses import dataclass

from ml.engines import TagEngine
from ml.training import Recipe, TaggedWork, setting


@dataclass(frozen=True)
class Training:
    autoencoder_epochs: int = setting(100, "Epochs for the autoencoder", least=1, most=1000)
    epochs: int = setting(200, "Most epochs for a classifier", least=1, most=1000)
    learning_rate: float = setting(0.0003, "The classifiers' learning rate", least=1e-6, most=0.1)
    seed: int = setting(0, "Random seed", least=0, most=2**31 - 1)


@dataclass(frozen=True)
class Settings(Training):
    fine_tune: bool = setting(True, "Fine-tune the encoder with the classifier")


@dataclass(frozen=True)
class Experiments(Training):
    high_support: float = 0.1
    middle_support: float = 0.05
    low_support: float = 0.01
    # The shares of paintings between which a tag is worth keeping. The paper's lower limit, 0.2, suits descriptions
    # that follow a formula: in free prose hardly a word is so common.
    rarest: float = 0.05
    commonest: float = 0.8


RECIPE: Recipe[TaggedWork, TagEngine] = Recipe("ml.tags.paper.engine", Settings, fewest_examples=20, works_a_second=40)
