"""Holds what `score_titles` prints against the experts' ratings of Flickr8k, by Kendall's τc.

Usage: python -m tests.benchmarks.metrics_against_people FILE, where the file has `references` by image, and
`judgments` of `image`, `candidate` and `ratings`. Each rating is one row.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from scipy.stats import kendalltau

from ml.metrics.names import METRICS

PUBLISHED = {"bleu4": 30.8, "rouge_l": 32.3, "meteor": 41.8, "cider": 43.9}


def scored(lines):
    with tempfile.TemporaryDirectory() as home:
        file = Path(home, "captions.jsonl")
        file.write_text("\n".join(map(json.dumps, lines)))
        command = [sys.executable, Path(__file__).parents[2] / "manage.py", "score_titles", file, "--json"]
        return json.loads(subprocess.check_output(command, env=os.environ | {"ARTIONYM_HOME": home}))


def main(file):
    data = json.loads(file.read_bytes())
    judgments = data["judgments"]
    report = scored({"candidate": j["candidate"], "references": data["references"][j["image"]]} for j in judgments)
    rows = [(item, rating) for item, j in zip(report["items"], judgments, strict=True) for rating in j["ratings"]]

    print(f"{f'{len(rows):,} ratings':<16}{'τc ×100':>8}{'published':>11}")
    for key in report["corpus"]:
        tau = kendalltau([item[key] for item, _ in rows], [rating for _, rating in rows], variant="c").statistic
        print(f"{METRICS[key]:<16}{100 * tau:8.2f}{PUBLISHED.get(key, ''):>11}")
    print(*report["notes"], sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
