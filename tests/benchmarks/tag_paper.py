"""Prints the tag paper's Tables I to VII with the default engine beside them, and the first candidate tags.

Usage: python -m tests.benchmarks.tag_paper FOLDER CACHE [val|test|candidates], on the `semart` rows. `val` and `test`
name the rows that the figures are from, and `candidates` leaves the tables out.
"""

import sys
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from django.conf import settings

from annotations.core.terminal import TerminalProgress
from annotations.discovery.reports.experiments import sections
from ml.engines import Pixels
from ml.tags.mining.candidates import candidates, frequent_phrases
from ml.tags.mining.sentences import read
from ml.tags.paper.experiments import Laboratory
from ml.tags.paper.judging import Judge
from ml.tags.paper.recipe import Experiments
from ml.tags.paper.results import Method
from ml.training import Dataset, Workshop
from tests.benchmarks.tagged_paintings import Paintings

CANDIDATES = 30


def print_tables(results):
    for section in sections(results):
        print(f"\n== {section.title} ==\n{section.text}")
        for table in section.tables:
            if table.title.startswith("Table"):
                print(f"\n{table.as_text()}")
    methods = results["spaces"][-1]["methods"]
    yardsticks = (Method.RANDOM, Method.COMMONEST, Method.DEFAULT)
    precisions = {method: figures["mean_average_precision"] for method, figures in methods.items()}
    best = max((method for method in Method if method not in yardsticks), key=precisions.get)
    print(
        f"\nAt support 0.01, no stop words, the default has RatioF1 {methods[Method.DEFAULT]['ratio_f1']:.2f} "
        f"and mean average precision {precisions[Method.DEFAULT]:.3f}: "
        f"{precisions[Method.DEFAULT] / precisions[best]:.2f} times that of {best}, the paper's best."
    )


def main(paintings, judged="val"):
    def semart_rows(sheet):
        return [row for row in paintings.rows(sheet) if row["source"] == "semart"]

    catalogue = semart_rows("catalogue.csv")
    rows = catalogue + (semart_rows("test.csv") if judged == "test" else [])
    works = [
        replace(work, pixels=Pixels(row["file"], partial(paintings.picture, row["file"])))
        for work, row in zip(paintings.works(rows), rows, strict=True)
    ]
    descriptions = read([row["description"] for row in rows])
    progress = TerminalProgress()
    workshop = Workshop(paintings.embed_phrases, paintings.embed_phrases, paintings.cache, progress=progress)

    known = descriptions[: len(catalogue)]
    found = candidates(frequent_phrases(known, None, ""), works[: len(catalogue)], known, workshop)
    progress.close()
    print("The first candidate tags:", "; ".join(candidate.itemset.label for candidate in found[:CANDIDATES]))
    if judged == "candidates":
        return

    train, val, test = ([n for n, row in enumerate(rows) if row.get("split") == s] for s in ("train", "val", None))
    data = Dataset(train, val) if test else Dataset(train).with_validation(seed=0)
    judge = Judge(np.array(data.train), np.array(data.val), np.array(test or val))
    started = time.process_time()
    results, _reconstructions = Laboratory(works, descriptions, judge, Experiments(), workshop).run()
    progress.close()
    print_tables(results)
    print(f"The experiments took {time.process_time() - started:.0f} s of CPU.")


if __name__ == "__main__":
    settings.configure(USE_I18N=False)  # the tables' headings go through Django's translation
    main(Paintings(*map(Path, sys.argv[1:3])), *sys.argv[3:])
