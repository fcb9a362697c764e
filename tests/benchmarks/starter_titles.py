"""Scores the first title that `suggest` gives with an empty home.

Usage: python -m tests.benchmarks.starter_titles SHEET, where the sheet has `file` and `title` columns.
"""

import csv
import json
import os
import re
import subprocess
import sys
import tempfile
import unicodedata
from pathlib import Path

from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge

PLACEHOLDERS = ("untitled", "not detected", "unknown title", "no title")
CONSTANT = "portrait of a woman"


def tokens(title):
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", title).casefold()))


def first_titles(sheet):
    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, Path(__file__).parents[2] / "manage.py", "suggest", sheet, "--json"]
        output = subprocess.check_output(command, env=os.environ | {"ARTIONYM_HOME": home})
    lines = map(json.loads, output.splitlines())
    return {line["file"]: tokens(line["titles"][0]["text"]) if "titles" in line else "" for line in lines}


def print_scores(name, references, candidates):
    pair = [{file: [titles[file]] for file in references} for titles in (references, candidates)]
    figures = [
        Bleu(1).compute_score(*pair, verbose=0)[0][0],
        Rouge().compute_score(*pair)[0],
        Cider().compute_score(*pair)[0],
        len({candidates[file] for file in references}) / len(references),
    ]
    print(f"{name:<32}", *(f"{100 * figure:8.1f}" for figure in figures))


def main(sheet):
    with sheet.open(encoding="utf-8", newline="") as file:
        titles = {row["file"]: tokens(row["title"]) for row in csv.DictReader(file)}
    references = {file: title for file, title in titles.items() if not any(p in title for p in PLACEHOLDERS)}
    suggested = first_titles(sheet)
    print(f"{f'{len(references):,} titles':<32}", *(f"{h:>8}" for h in ("BLEU-1", "ROUGE-L", "CIDEr", "distinct")))
    print_scores(f'always "{CONSTANT}"', references, dict.fromkeys(references, CONSTANT))
    print_scores("starter lexicon", references, suggested)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
