"""Trains the default tag engine on the `train` rows of catalogue.csv, and scores it on the curated tags of test.csv.

Usage: python -m tests.benchmarks.curated_tags FOLDER CACHE. The calibration plot is written to CACHE.
"""

import sys
from dataclasses import replace
from pathlib import Path

from annotations.core.charts import Chart, Series
from annotations.core.plotting import drawn
from ml.engines import Subject
from ml.tags import measures
from ml.tags.starter import StarterTags
from tests.benchmarks.tagged_paintings import Paintings, common_tags, is_curated, tags_of


def plot(calibration):
    x, y = ([getattr(each, name) for each in calibration.bins] for name in ("confidence", "accuracy"))
    series = [Series("the default engine", x, y, labels=[f"{each.count}" for each in calibration.bins])]
    series.append(Series("perfect", [0.0, 1.0], [0.0, 1.0], mark="dashes"))
    return drawn(Chart("Calibration", series, "confidence", "share that is right"))


def main(paintings):
    tagged = [row for row in paintings.rows("catalogue.csv") if row["tags"]]
    train = [row for row in tagged if row["split"] == "train"]
    test = list(filter(is_curated, paintings.rows("test.csv")))
    curated = [tags_of(row) for row in train if is_curated(row)]
    labels = common_tags(curated)
    known, truth = measures.marks_of(curated, labels), measures.marks_of(list(map(tags_of, test)), labels)

    def report(name, scores, chosen):
        figures = [measures.micro(truth, chosen).f1, measures.mean_average_precision(truth, scores)]
        print(f"{name:<36}", *(f"{figure:11.3f}" for figure in (*figures, measures.calibration(truth, scores).error)))

    print(f"{f'{len(test)} paintings, {len(labels)} tags':<36}", *(f"{h:>11}" for h in ("F1", "mAP", "calibration")))
    print(f"{'random guess':<36} {measures.random_guess(known, truth).f1:11.3f}")
    report("commonest tags", *measures.commonest_tags(known, len(test)))
    works = paintings.works(test)
    starter = StarterTags(paintings.embed_phrases, paintings.embed_phrases, list(map(Subject, labels)))
    report("labels alone", *measures.scores_of(starter.suggest(works, None), labels))

    engine = paintings.engine(paintings.examples(train))
    scores, chosen = measures.scores_of(engine.suggest(works, None), labels)
    report("default", scores, chosen)
    (paintings.cache / "calibration.svg").write_text(plot(measures.calibration(truth, scores)), encoding="utf-8")
    anonymous = [replace(work, artist="", style="") for work in works]
    report("default, told no artist or style", *measures.scores_of(engine.suggest(anonymous, None), labels))
    engine = paintings.engine(paintings.examples(tagged))
    report("default, trained on `val` too", *measures.scores_of(engine.suggest(works, None), labels))


if __name__ == "__main__":
    main(Paintings(*map(Path, sys.argv[1:])))
