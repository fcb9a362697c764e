"""Times the default tag engine on made-up embeddings, with ten tags a painting and a long tail of rare ones.

Usage: python -m tests.benchmarks.tag_speed PAINTINGS TAGS
"""

import resource
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ml.engines import Subject, Work
from ml.tags.default.learning import load, train
from ml.tags.default.recipe import RECIPE, Settings
from ml.training import Dataset, TaggedWork, Workshop
from ml.vectors import unit

DIMENSIONS, TAGS_A_PAINTING, SUGGESTED_FOR = 768, 10, 11_000


@contextmanager
def timed(step):
    clock, processor = time.monotonic(), time.process_time()
    yield
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"{step}: {time.monotonic() - clock:.1f} s, {time.process_time() - processor:.1f} s of CPU, {peak:.1f} GB")


def main(paintings, tags):
    random = np.random.default_rng(0)

    def embed(items):
        return unit(random.standard_normal((len(items), DIMENSIONS), np.float32))

    subjects = [Subject(f"tag {number}") for number in range(tags)]
    looks, shares = embed(subjects), 1 / np.arange(5, tags + 5)
    examples = []
    for key, shown in enumerate(random.choice(tags, (paintings, TAGS_A_PAINTING), p=shares / shares.sum())):
        work = Work(unit(looks[shown].sum(axis=0)), f"painter{key % 2000}", f"style{key % 30}", key)
        examples.append(TaggedWork(work, frozenset(subjects[tag].label for tag in shown)))
    workshop = Workshop(embed, embed, Path(), subjects)

    with timed("training"):
        model = train(Dataset(examples), Settings(), workshop)
    print(f"{len(model.facts['labels']):,} tags in use, {len(model.to_bytes()) / 1e6:.0f} MB")
    with timed("loading"):
        engine = load(model, workshop)
    with timed(f"suggesting for {min(paintings, SUGGESTED_FOR):,}"):
        for start in range(0, min(paintings, SUGGESTED_FOR), size := int(RECIPE.works_a_second)):
            engine.suggest([example.work for example in examples[start : start + size]])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
