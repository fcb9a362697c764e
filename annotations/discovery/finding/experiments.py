"""The paper's experiments on the collection. Importing this loads PyTorch."""

import io
from typing import Any

import numpy as np
from django.utils.translation import gettext as _

from annotations.collection.models import Split
from annotations.core.errors import Refusal
from annotations.discovery.descriptions import described, descriptions_of
from annotations.suggestions.engines import workshop
from annotations.suggestions.pipeline import is_embedded
from annotations.suggestions.works import facts_of, works_from
from annotations.training.material import watched_and_judged
from annotations.training.splits import IS_PLACED, assign_splits
from ml.progress import Progress
from ml.tags.mining.sampling import spread
from ml.tags.paper.experiments import Laboratory
from ml.tags.paper.judging import Judge
from ml.tags.paper.recipe import Experiments
from ml.training import Dataset

# Paintings to train on, to choose by and to be judged on.
FEWEST = (20, 1, 3)
MOST = (3_000, 500, 1_000)


def run_experiments(progress: Progress, *, language: str, **options: Any) -> tuple[dict[str, Any], bytes]:
    """The results, and the reconstructions as a PNG file."""
    settings = Experiments(**options)
    assign_splits(progress, described())
    parts = _parts(settings.seed)
    keys = [pk for part in parts for pk in part]
    chosen = set(keys)
    works = works_from(facts for facts in facts_of(described()) if facts.key in chosen)
    judge = Judge(*np.split(np.arange(len(keys)), np.cumsum([len(part) for part in parts[:-1]])))
    descriptions = descriptions_of(keys, language, progress)
    results, sheet = Laboratory([works[pk] for pk in keys], descriptions, judge, settings, workshop(progress)).run()
    file = io.BytesIO()
    sheet.save(file, "PNG")
    return dict(results), file.getvalue()


def _parts(seed: int) -> list[list[int]]:
    """By the stored splits, with one painting from each family of near-duplicates."""
    placed = described().filter(IS_PLACED, is_embedded()).order_by("-pk")
    firsts = {
        family: (pk, split) for family, pk, split in placed.values_list("placement__family", "pk", "placement__split")
    }
    train, val, test = (sorted(pk for pk, split in firsts.values() if split == wanted) for wanted in Split.values)
    val, test = watched_and_judged(val, test)
    data = Dataset(train, val).with_validation(seed)
    parts = [data.train, data.val, test]
    if any(len(part) < fewest for part, fewest in zip(parts, FEWEST, strict=True)):
        message = _(
            "The experiments need paintings with a description and a picture: %(train)s to train on and %(test)s that "
            "are held out. There are %(trained)s and %(held_out)s."
        )
        counts = {"train": FEWEST[0], "test": FEWEST[2], "trained": len(data.train), "held_out": len(test)}
        raise Refusal(message % counts)
    return [list(spread(part, most)) for part, most in zip(parts, MOST, strict=True)]
