"""Prints the tag paper's Tables I to VII with the default engine beside them, and the first candidate tags.

Usage: python -m tests.benchmarks.tag_paper FOLDER [--test] [--vectors FILE.npz] [--candidates]

The folder has `catalogue.csv` and `test.csv`, of which the `semart` rows are used. Without `--test` the figures are
from the `val` rows. `--vectors` keeps the embeddings between runs, and `--candidates` leaves the tables out.
"""
# ruff: noqa: E402

import argparse
import csv
import os
import tempfile
import time
from functools import partial
from pathlib import Path

import django
import numpy as np

HOME = tempfile.TemporaryDirectory()
os.environ.pop("DATABASE_URL", None)
os.environ.update(ARTIONYM_HOME=HOME.name, DJANGO_SETTINGS_MODULE="artionym_site.settings")
django.setup()

from annotations.core.batches import batched
from annotations.core.home import prepare_home
from annotations.core.terminal import TerminalProgress
from annotations.discovery.reports.experiments import sections
from annotations.suggestions.embeddings import as_stored
from annotations.suggestions.engines import encoder, workshop
from ml.engines import Pixels, Work
from ml.images import decoded, read_picture
from ml.tags.mining.candidates import candidates, frequent_phrases
from ml.tags.mining.sentences import read
from ml.tags.paper.experiments import Laboratory
from ml.tags.paper.judging import Judge
from ml.tags.paper.recipe import Experiments
from ml.tags.paper.results import Method
from ml.training import Dataset

CANDIDATES = 30


def semart_rows(sheet):
    with sheet.open(encoding="utf-8", newline="") as file:
        return [row for row in csv.DictReader(file) if row["source"] == "semart"]


def picture_of(folder, row):
    return decoded(read_picture(folder / row["file"]).display)


def works_of(rows, folder, kept, progress):
    vectors = {}
    if kept and kept.exists():
        with np.load(kept) as file:
            vectors = dict(zip(file["ids"].tolist(), file["vectors"], strict=True))
    missing = [row for row in rows if row["id"] not in vectors]
    for number, some in enumerate(batched(missing, 16)):
        progress("Embedding the pictures", 16 * number, len(missing))
        fresh = encoder(progress).embed_pictures([picture_of(folder, row) for row in some])
        vectors.update(zip((row["id"] for row in some), fresh, strict=True))
    if kept and missing:
        np.savez(kept, ids=list(vectors), vectors=list(vectors.values()))
    return [
        Work(as_stored(vectors[row["id"]]), row["artist"], row["style"], key, Pixels(row["id"], load))
        for key, row in enumerate(rows)
        for load in [partial(picture_of, folder, row)]
    ]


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


def main(folder, test, vectors, only_candidates):
    prepare_home()
    progress = TerminalProgress()
    catalogue = semart_rows(folder / "catalogue.csv")
    rows = catalogue + (semart_rows(folder / "test.csv") if test else [])
    works = works_of(rows, folder, vectors, progress)
    descriptions = read([row["description"] for row in rows])
    lent = workshop(progress)

    known = descriptions[: len(catalogue)]
    found = candidates(frequent_phrases(known, None, ""), works[: len(catalogue)], known, lent)
    print("The first candidate tags:", "; ".join(candidate.itemset.label for candidate in found[:CANDIDATES]))
    if only_candidates:
        return

    train, val, held = ([n for n, row in enumerate(rows) if row.get("split") == s] for s in ("train", "val", None))
    data = Dataset(train, val) if test else Dataset(train).with_validation(seed=0)
    judge = Judge(np.array(data.train), np.array(data.val), np.array(held if test else val))
    started = time.process_time()
    results, _reconstructions = Laboratory(works, descriptions, judge, Experiments(), lent).run()
    progress.close()
    print_tables(results)
    print(f"The experiments took {time.process_time() - started:.0f} s of CPU.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--test", action="store_true")
    parser.add_argument("--vectors", type=Path)
    parser.add_argument("--candidates", dest="only_candidates", action="store_true")
    main(**vars(parser.parse_args()))
