"""What the experiments find, in a form that JSON can keep and that can be read without PyTorch."""

from enum import StrEnum
from typing import TypedDict


class Method(StrEnum):
    KNN = "KNN"
    SVM = "SVM"
    MLP = "MLP"
    CODE_KNN = "Autoencoder-KNN"
    CODE_SVM = "Autoencoder-SVM"
    FROZEN = "Autoencoder-MLP"
    FINE_TUNED = "Autoencoder-MLP*"
    RANDOM = "Random guess"
    COMMONEST = "Commonest tags"
    DEFAULT = "Default engine"


class Figures(TypedDict):
    precision: float
    recall: float
    f1: float
    ratio_f1: float | None
    mean_average_precision: float | None


class Comparison(TypedDict):
    """One of the paper's models, and the yardsticks, on the same tags."""

    tags: int
    model: Figures
    commonest: Figures
    default: Figures


class Reduction(Comparison):
    share: float  # of the tag space
    silhouette: float | None
    silhouettes: list[list[float]]  # of each tag, by meta-tag


class MapPoint(TypedDict):
    label: str
    x: float
    y: float
    meta_tag: int


class MetaTags(TypedDict):
    method: str
    reductions: list[Reduction]  # from the whole tag space down
    map: list[MapPoint]  # of the reduction with the best silhouette, one meta-tag after another


class TagLoss(TypedDict):
    label: str
    frequency: float
    loss: float
    is_performant: bool


class PerTag(TypedDict):
    losses: list[TagLoss]
    trend: list[tuple[float, float]]  # the loss that is usual at each frequency
    margin: float
    all: Comparison
    performant: Comparison | None


class TagSpace(TypedDict):
    support: float
    with_stop_words: bool
    mined: int | None  # None where there are too many to count
    tags: int  # those studied
    methods: dict[str, Figures]  # empty without tags
    meta_tags: list[MetaTags]
    per_tag: PerTag | None


class Results(TypedDict):
    paintings: dict[str, int]  # in train, val and test
    autoencoder_losses: list[float]  # on val, by epoch
    frequency_limits: tuple[float, float]
    spaces: list[TagSpace]
