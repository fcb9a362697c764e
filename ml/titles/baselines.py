"""Two ways of titling that learn nothing. A model that does not beat them has learnt nothing either."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ml.engines import Work
from ml.metrics.ngrams import CiderWeights, Overlap
from ml.metrics.tokens import tokenise
from ml.training import TitledWork

CONSTANTS_TRIED = 10
TRIED_ON = 5_000
ROWS_AT_ONCE = 512


def best_constant(train: Sequence[TitledWork], weights: CiderWeights) -> str:
    """Of the commonest titles, the one with the highest CIDEr when it is given to every training painting."""
    spellings = {tokenise(example.title): example.title for example in train}
    titles = [tokenise(example.title) for example in train]
    references = [[title] for title in titles[:: len(titles) // TRIED_ON + 1]]
    common = [title for title, _count in Counter(titles).most_common(CONSTANTS_TRIED)]
    return spellings[max(common, key=lambda title: Overlap([title] * len(references), references).cider(weights).sum())]


def nearest_titles(train: Sequence[TitledWork], works: Sequence[Work]) -> list[str]:
    known = np.stack([example.work.vector for example in train])
    queries = np.stack([work.vector for work in works])
    blocks = np.split(queries, range(ROWS_AT_ONCE, len(queries), ROWS_AT_ONCE))
    return [train[row].title for block in blocks for row in (block @ known.T).argmax(axis=1).tolist()]
