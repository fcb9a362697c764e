"""Times BLEU, ROUGE-L and CIDEr beside the COCO caption toolkit, on random pairs of a sheet's titles.

Usage: python -m tests.benchmarks.metrics_speed SHEET, where the sheet has a `title` column.
"""

import csv
import random
import sys
import time
import timeit
from pathlib import Path

from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge

from ml.metrics.ngrams import Overlap, bleu
from ml.metrics.rouge import rouge_l
from ml.metrics.scoring import score_titles, tokenise

TITLES = 20_000


def ours(candidates, references):
    written, wanted = list(map(tokenise, candidates)), [list(map(tokenise, group)) for group in references]
    overlap = Overlap(written, wanted)
    return bleu(overlap.bleu_counts()), overlap.cider(None), list(map(rouge_l, written, wanted))


def theirs(candidates, references):
    pair = dict(enumerate(references)), {row: [candidate] for row, candidate in enumerate(candidates)}
    return Bleu(4).compute_score(*pair, verbose=0), Cider().compute_score(*pair), Rouge().compute_score(*pair)


def main(sheet):
    with sheet.open(encoding="utf-8", newline="") as file:
        titles = [" ".join(tokenise(row["title"])) for row in csv.DictReader(file)]
    drawn = random.Random(0).choices(titles, k=2 * TITLES)
    pair = drawn[:TITLES], [[title] for title in drawn[TITLES:]]
    for name, run in [("pycocoevalcap", theirs), ("Artionym", ours), ("Artionym with METEOR", score_titles)]:
        timer = timeit.Timer(lambda run=run: run(*pair), "import gc; gc.enable()", timer=time.process_time)
        print(f"{name:<24}{min(timer.repeat(3, 1)):6.2f} s of CPU")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
