"""Asks a pretrained image-text-to-text model for titles. It is meant for a machine with a GPU."""

from dataclasses import dataclass

from ml.engines import TitleEngine
from ml.training import Recipe, TitledWork, setting


@dataclass(frozen=True)
class Settings:
    model: str = setting("", "An image-text-to-text model for transformers: its name on the hub, or its folder")
    examples: int = setting(
        0, "The collection's titles shown as examples, which a small model copies", least=0, most=20
    )
    attempts: int = setting(8, "Titles that it writes for each painting, of which five are kept", least=1, most=32)
    temperature: float = setting(
        0.8, "How freely it writes, after a first attempt with the likeliest words", least=0, most=2
    )
    seed: int = setting(0, "Seed of the random numbers", least=0, most=2**31)


RECIPE: Recipe[TitledWork, TitleEngine] = Recipe(
    "ml.titles.vision_language.engine", Settings, fewest_examples=0, works_a_second=0.5
)
