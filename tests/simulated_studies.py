"""Studies that no model made, with ratings that no person gave. For tests and benchmarks only."""

from itertools import cycle

import numpy as np

from annotations.studies.design import open_study
from annotations.studies.models import DECOY, REAL, WHOLE_SET, Item, Panel, Rater, Rating, SampledPainting, Stage, Study
from annotations.studies.rating import new_pseudonyms
from ml.metrics.names import METRICS

GROUPS = [f"Group {letter}" for letter in "JIHGFEDCBA"]
QUALITY = {"starter": 2.6, "titles-1": 3.4, REAL: 4.2, DECOY: 1.3}


def simulated_study(by, paintings, sources=("starter",), **design):
    """An open study with a made-up title from each source for each painting. A painting may be None."""
    rng = np.random.default_rng(0)

    def scores():
        return dict(zip(METRICS, rng.gamma(2, 8, len(METRICS)).round(4).tolist(), strict=True))

    versions = [source for source in sources if source not in (REAL, DECOY)]
    held_out = {version: {group: scores() for group in (*GROUPS, WHOLE_SET)} for version in versions}
    made = {"versions": versions, "groups": GROUPS, "held_out_scores": held_out, "stage": Stage.READY}
    study = Study.objects.create(name="Simulated", created_by=by, **made, **design)
    open_study(study=study)
    sampled = SampledPainting.objects.bulk_create(
        SampledPainting(
            study=study,
            painting=painting,
            image=painting and painting.image,
            key=f"p{number}",
            real_title=painting.title if painting else "",
            group=group,
            held_out=True,
        )
        for (number, painting), group in zip(enumerate(paintings), cycle(GROUPS))
    )
    words = iter(rng.permutation(len(sampled) * len(sources)))
    Item.objects.bulk_create(
        Item(study=study, sampled=painting, title=f"Scene {next(words):x}", sources=[source], scores=scores())
        for painting in sampled
        for source in sources
    )
    study.refresh_from_db()
    return study


def add_simulated_ratings(study, experts, others, hand=None):
    rng, items = np.random.default_rng(0), list(study.items.order_by("pk"))
    panels = [Panel.EXPERT] * experts + [Panel.NON_EXPERT] * others
    raters = Rater.objects.bulk_create(
        Rater(study=study, panel=panel, pseudonym=pseudonym)
        for panel, pseudonym in zip(panels, new_pseudonyms(study, panels), strict=True)
    )
    quality = [QUALITY[item.sources[0]] + (item.scores["semantic"] - 16) / 15 + rng.normal(0, 0.4) for item in items]
    deck = cycle(zip(items, quality, strict=True))
    for rater, leniency in zip(raters, rng.normal(0, 0.4, len(raters)), strict=True):
        Rating.objects.bulk_create(
            Rating(rater=rater, item=item, score=min(5, max(1, round(level + leniency + noise))), seconds=4)
            for noise, (item, level) in zip(rng.normal(0, 0.8, hand or len(items)), deck, strict=False)
        )
    return raters
