"""How fast the default tag engine learns: from few examples, and in each order of review. It uses catalogue.csv alone.

Usage: python -m tests.benchmarks.tag_learning FOLDER CACHE
"""

import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from ml.engines import Subject
from ml.tags import measures
from ml.tags.default.ordering import informativeness
from ml.tags.starter import StarterTags
from tests.benchmarks.tagged_paintings import Paintings, common_tags, is_curated

EXAMPLES_A_TAG = (0, 1, 2, 5, 10)
ROUNDS, PAINTINGS_A_ROUND = 6, 20
SPLITS = range(100, 108)
GENRE_PAINTINGS, MOST_UNSEEN = 2400, 400


def judged(engine, unseen, labels):
    truth = measures.marks_of([example.tags for example in unseen], labels)
    scores, chosen = measures.scores_of(engine.suggest([example.work for example in unseen], None), labels)
    return measures.mean_average_precision(truth, scores), measures.micro(truth, chosen).f1


def with_few_examples(paintings, pool, labels, count):
    """Each tag is known on its first few paintings, and unknown on all others."""
    if not count:
        return StarterTags(paintings.embed_phrases, paintings.embed_phrases, list(map(Subject, labels)))
    known = defaultdict(frozenset)
    for label in labels:
        for row in [row for row, example in enumerate(pool) if label in example.tags][:count]:
            known[row] |= {label}
    return paintings.engine([replace(pool[row], tags=tags) for row, tags in known.items()], labels)


def after_review(paintings, pool, labels, by_informativeness):
    """Each round, a cataloger gives the next paintings their tags and rejects the wrong suggestions, then retrains."""
    reviewed, waiting = pool[:PAINTINGS_A_ROUND], pool[PAINTINGS_A_ROUND:]
    for _ in range(ROUNDS - 1):
        offers = paintings.engine(reviewed, labels).suggest([example.work for example in waiting])
        queue = list(zip(waiting, offers, strict=True))
        if by_informativeness:
            queue.sort(key=lambda pair: -informativeness(pair[1]))
        for example, tags in queue[:PAINTINGS_A_ROUND]:
            offered = frozenset(tag.label for tag in tags if tag.suggested and tag.label in labels)
            reviewed.append(replace(example, rejected=offered - example.tags))
        waiting = [example for example, _tags in queue[PAINTINGS_A_ROUND:]]
    return paintings.engine(reviewed, labels)


def report(paintings, name, examples):
    labels = common_tags(example.tags for example in examples)
    examples = [replace(example, tags=example.tags.intersection(labels)) for example in examples]
    results = defaultdict(list)
    for seed in SPLITS:
        shuffled = [examples[index] for index in np.random.default_rng(seed).permutation(len(examples))]
        unseen = shuffled[: min(MOST_UNSEEN, len(examples) // 3)]
        pool = shuffled[len(unseen) :]
        engines = {f"{n} examples a tag": with_few_examples(paintings, pool, labels, n) for n in EXAMPLES_A_TAG}
        engines |= {order: after_review(paintings, pool, labels, order != "random") for order in ("random", "informed")}
        for method, engine in engines.items():
            results[method].append(judged(engine, unseen, labels))
    results["informed - random"] = np.subtract(results["informed"], results["random"])

    print(f"{name}: {len(examples)} paintings, {len(labels)} tags. mAP and F1, with their standard errors")
    for method, figures in results.items():
        means, errors = np.mean(figures, axis=0), np.std(figures, axis=0, ddof=1) / np.sqrt(len(figures))
        print(f"  {method:<20}", *(f"{mean:7.3f} ±{error:.3f}" for mean, error in zip(means, errors, strict=True)))


def main(paintings):
    rows = paintings.rows("catalogue.csv")
    report(paintings, "Curated tags", paintings.examples(list(filter(is_curated, rows))))
    with_genre = [row for row in rows if row["source"] == "wikiart" and row["genre"]][-GENRE_PAINTINGS:]
    report(paintings, "Genres", paintings.examples(with_genre, lambda row: frozenset([row["genre"]])))


if __name__ == "__main__":
    main(Paintings(*map(Path, sys.argv[1:])))
