"""What the evaluations of titles and of tags have in common."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from django.utils.translation import gettext as _
from numpy.typing import NDArray

from annotations.core.batches import batched
from annotations.suggestions.models import ModelVersion
from annotations.suggestions.recipes import works_a_second
from annotations.training.material import Material, Row
from ml.engines import Work
from ml.progress import Progress

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Trial:
    engines: dict[ModelVersion, Any]  # the version on trial, then its rival if it has one
    material: Material
    rows: list[Row]  # of the held-out paintings that none of them has seen
    works: list[Work]
    progress: Progress

    def answers(self, version: ModelVersion, ask: Callable[[Any, list[Work]], Sequence[Answer]]) -> list[Answer]:
        answers: list[Answer] = []
        for some in batched(self.works, math.ceil(works_a_second(version))):
            answers += ask(self.engines[version], some)
            self.progress(_("Trying %(version)s") % {"version": version}, len(answers), len(self.works))
        return answers


@dataclass(frozen=True)
class Findings:
    results: dict[str, Any]
    # For each engine, the main score of each painting or tag. Their means are compared.
    main_scores: list[NDArray[Any]]
    notes: list[str] = field(default_factory=list)
