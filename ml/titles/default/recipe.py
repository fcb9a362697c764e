from dataclasses import dataclass

from ml.engines import TitleEngine
from ml.training import Recipe, TitledWork, setting


@dataclass(frozen=True)
class Settings:
    epochs: int = setting(8, "How many times it goes through the titled works", least=1, most=100)
    learning_rate: float = setting(0.01, "The largest step it takes while learning", least=1e-5, most=0.1)
    seed: int = setting(0, "The same seed and data give the same model", least=0, most=2**31)


RECIPE = Recipe[TitledWork, TitleEngine]("ml.titles.default.engine", Settings, fewest_examples=1, works_a_second=200)
