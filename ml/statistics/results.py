"""What a statistic gives back, or why it cannot."""

from dataclasses import dataclass
from enum import Enum, auto

CONFIDENCE = 0.95
SIGNIFICANCE = 0.05


class Lack(Enum):
    RATINGS = auto()
    RATERS = auto()
    RATERS_IN_EACH = auto()  # of two panels
    PAINTINGS = auto()
    POINTS = auto()
    OVERLAP = auto()  # too few titles were rated twice
    RATINGS_VARY = auto()
    METRIC_VARIES = auto()


class NotEnoughData(Exception):
    def __init__(self, lack: Lack, needed: int = 1) -> None:
        super().__init__(lack, needed)
        self.lack = lack
        self.needed = needed


def require(count: int, needed: int, lack: Lack) -> None:
    if count < needed:
        raise NotEnoughData(lack, needed)


@dataclass(frozen=True)
class Estimate:
    """With its 95% interval."""

    value: float
    low: float
    high: float

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0
