"""The default tag engine, as the application lists it."""

from dataclasses import dataclass

from ml.engines import TagEngine
from ml.training import Recipe, TaggedWork, setting


@dataclass(frozen=True)
class Settings:
    landmarks: int = setting(
        3000, "How many tagged paintings a picture is compared with; more are slower", least=10, most=8000
    )
    artist_weight: float = setting(1.0, "How much more an example by the same artist counts", least=0, most=3)
    style_weight: float = setting(1.0, "How much more an example in the same style counts", least=0, most=3)
    seed: int = setting(0, "Decides which paintings are sampled in a large collection", least=0, most=2**31)


RECIPE: Recipe[TaggedWork, TagEngine] = Recipe(
    "ml.tags.default.learning", Settings, fewest_examples=1, works_a_second=1000
)
