"""BLEU, ROUGE-L and CIDEr beside the COCO caption toolkit, on random pairs of the catalogue's titles."""

import json
import random

from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge

from ml.metrics.ngrams import Overlap, bleu
from ml.metrics.rouge import rouge_l
from ml.metrics.scoring import tokenise
from tests.benchmarks.speed.bench import measured, median_milliseconds, table
from tests.benchmarks.speed.records import catalogue

TITLES = 20_000


def ours(candidates, references):
    written, wanted = list(map(tokenise, candidates)), [list(map(tokenise, group)) for group in references]
    overlap = Overlap(written, wanted)
    return bleu(overlap.bleu_counts()), overlap.cider(None), list(map(rouge_l, written, wanted))


def theirs(candidates, references):
    pair = dict(enumerate(references)), {row: [candidate] for row, candidate in enumerate(candidates)}
    return Bleu(4).compute_score(*pair, verbose=0), Cider().compute_score(*pair), Rouge().compute_score(*pair)


def run(bench):
    titles = [" ".join(tokenise(row["title"])) for row in catalogue(bench.data)]
    drawn = random.Random(0).choices(titles, k=2 * TITLES)
    pair = drawn[:TITLES], [[title] for title in drawn[TITLES:]]
    peer, own = (median_milliseconds(lambda score=score: score(*pair), repeats=3) / 1000 for score in (theirs, ours))
    file = bench.scratch / "titles.jsonl"
    lines = (json.dumps({"candidate": one, "references": group}) for one, group in zip(*pair, strict=True))
    file.write_text("\n".join(lines))
    command = measured(bench.empty_home("home"), "score_titles", file, "--json")
    table(
        f"Scoring {TITLES:,} titles",
        ["", "pycocoevalcap", "Artionym", "ratio"],
        [
            ["BLEU, ROUGE-L and CIDEr", f"{peer:.2f} s", f"{own:.2f} s", f"{peer / own:.1f}×"],
            ["`score_titles`, with METEOR and the semantic score", "", command, ""],
        ],
    )
