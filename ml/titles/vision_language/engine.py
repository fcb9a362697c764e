"""Learns nothing but the house style and a few example titles: the rest is a pretrained model's."""

from collections.abc import Sequence
from dataclasses import asdict

from PIL import Image

from ml.devices import in_batches
from ml.engines import ScoredTitle, Work
from ml.hub import model_folder
from ml.stored import Model
from ml.titles.finishing import Finisher, learn_finishing, pictures_of, titles_of
from ml.titles.language import ENGLISH
from ml.titles.vision_language.recipe import Settings
from ml.titles.vision_language.writer import Writer, load_processor
from ml.training import CannotTrain, Dataset, TitledWork, Workshop

MAX_SIDE = 768  # some models spend tokens on every pixel they are given
FEWEST_TO_SHOW_A_LANGUAGE = 3

_LANGUAGES = {
    "de": "German",
    "es": "Spanish",
    "fr": "French",
    "it": "Italian",
    "nl": "Dutch",
    "pl": "Polish",
    "pt": "Portuguese",
    "ru": "Russian",
    "sv": "Swedish",
}


def train(data: Dataset[TitledWork], settings: Settings, workshop: Workshop) -> Model:
    if not settings.model.strip():
        raise CannotTrain(
            "The vision-language engine is off until its setting “model” names an image-text-to-text model, such as "
            "HuggingFaceTB/SmolVLM-256M-Instruct, or a folder that holds one."
        )
    load_processor(model_folder(settings.model, workshop.progress))  # so that a wrong name is refused now
    return Model(facts={"settings": asdict(settings)} | learn_finishing(titles_of(data.train)))


def load(model: Model, workshop: Workshop) -> "VisionLanguageTitles":
    return VisionLanguageTitles(model, workshop)


class VisionLanguageTitles:
    def __init__(self, model: Model, workshop: Workshop) -> None:
        settings = Settings(**model.facts["settings"])
        self._question = question(model.facts["style"]["language"], model.facts["stock_titles"], settings.examples)
        self._writer = Writer(model_folder(settings.model, workshop.progress), settings)
        self._finisher = Finisher(model.facts, workshop)

    def suggest(self, works: Sequence[Work]) -> list[list[ScoredTitle]]:
        batches = in_batches(self._drafts, works, on_cpu=2, on_gpu=16)
        return self._finisher.finish(works, [drafts for batch in batches for drafts in batch])

    def _drafts(self, works: Sequence[Work]) -> list[list[ScoredTitle]]:
        pictures = [_reduced(picture.load()) for picture in pictures_of(works)]
        return self._writer.write(pictures, self._question)


def question(language: str, stock_titles: Sequence[str], examples: int) -> str:
    """It names neither artist nor style, which a model tends to give back as the title."""
    lines = ["Suggest a short, plain title for this painting that says what it shows."]
    if language in _LANGUAGES:
        lines.append(f"Write it in {_LANGUAGES[language]}.")
    elif language != ENGLISH:
        examples = max(examples, FEWEST_TO_SHOW_A_LANGUAGE)
    if shown := stock_titles[:examples]:
        lines.append(f"Use the language and manner of these titles of other paintings: {'; '.join(shown)}.")
    return " ".join(lines)


def _reduced(picture: Image.Image) -> Image.Image:
    picture = picture.convert("RGB")
    picture.thumbnail((MAX_SIDE, MAX_SIDE))
    return picture
