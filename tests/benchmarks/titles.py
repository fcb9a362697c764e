"""Trains every title engine on catalogue.csv and scores `suggest` on test.csv, through the product's own commands.

Usage: python -m tests.benchmarks.titles FOLDER HOME [METHOD ...], where FOLDER holds the two sheets. HOME keeps the
embeddings and each method's suggestions, so the table can be filled over several runs.
"""

import argparse
import csv
import json
import os
import random
import re
import sqlite3
import subprocess
import sys
import time
import unicodedata
from contextlib import closing
from pathlib import Path

import numpy as np
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge

from ml.titles.faults import is_malformed

PLACEHOLDERS = ("untitled", "not detected", "unknown title", "no title")
SLOW_SAMPLE = 150
RETRAINED = {
    "default-50": ["--sample", "50"],
    "default-500": ["--sample", "500"],
    "default-5000": ["--sample", "5000"],
    "default": [],
    "paper": ["--engine", "paper", "--set", "backbone=timm/resnet50.a1_in1k"],
    "vision-language": ["--engine", "vision-language", "--set", "model=HuggingFaceTB/SmolVLM-256M-Instruct"],
}
METHODS = ["constant", "nearest", "starter", *RETRAINED]


def tokens(title):
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", title).casefold()))


def titled_rows(sheet):
    with sheet.open(encoding="utf-8", newline="") as file:
        return [row for row in csv.DictReader(file) if not any(p in tokens(row["title"]) for p in PLACEHOLDERS)]


def write_sheet(path, folder, rows, columns):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(row | {"file": folder / row["file"]} for row in rows)
    return path


def run(home, *arguments):
    command = [sys.executable, Path(__file__).parents[2] / "manage.py", *arguments]
    return subprocess.check_output(command, env=os.environ | {"ARTIONYM_HOME": str(home)}, text=True)


def prepare(home, folder, test):
    """The test pictures enter without their titles, only so that they are embedded once and not for every method."""
    if not (pictures := home / "test-pictures.csv").exists():
        run(home, "import_collection", folder / "catalogue.csv")
        run(home, "import_collection", write_sheet(home / "sheet.csv", folder, test, ["id", "file"]))
        run(home, "worker", "--until-idle")
        (home / "sheet.csv").rename(pictures)


def nearest(home, folder, test):
    with closing(sqlite3.connect(home / "artionym.sqlite3")) as database:
        query = "SELECT museum_id, vector FROM collection_painting JOIN suggestions_embedding USING (image_id)"
        stored = database.execute(query).fetchall()
    vectors = {key: np.frombuffer(vector, "<f2").astype(np.float32) for key, vector in stored}
    train = [row for row in titled_rows(folder / "catalogue.csv") if row["split"] == "train"]
    known, asked = (np.stack([vectors[row["id"]] for row in rows]) for rows in (train, test))
    return [[train[row]["title"]] for row in (asked @ known.T).argmax(axis=1)]


def suggestions(method, home, folder, test):
    if method == "constant":
        return [["Portrait of a Woman"]] * len(test)
    if method == "nearest":
        return nearest(home, folder, test)
    version = method
    if method in RETRAINED:
        began = time.monotonic()
        print(output := run(home, "retrain", "titles", *RETRAINED[method]))
        print(f"{method}: retraining took {time.monotonic() - began:.0f} s\n")
        version = re.search(r"titles-\d+", output)[0]
    sheet = write_sheet(home / "sheet.csv", folder, test, ["file", "artist", "style"])
    lines = map(json.loads, run(home, "suggest", sheet, "--json", "--model", version).splitlines())
    return [[title["text"] for title in line["titles"]] for line in lines]


def print_scores(method, rows, suggested):
    firsts = [suggested[row["id"]][0] for row in rows]
    pair = [dict(enumerate([tokens(title)] for title in titles)) for titles in ([r["title"] for r in rows], firsts)]
    figures = [
        *Bleu(4).compute_score(*pair, verbose=0)[0][::3],
        Rouge().compute_score(*pair)[0],
        Cider().compute_score(*pair)[0],
        len(set(map(tokens, firsts))) / len(rows),
        sum(map(is_malformed, firsts)) / len(rows),
    ]
    print(f"{method:<18}{len(rows):10,}", *(f"{100 * figure:9.1f}" for figure in figures))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("home", type=Path)
    parser.add_argument("methods", nargs="*", default=METHODS, help=", ".join(METHODS))
    options = parser.parse_args()
    folder, home = options.folder.resolve(), options.home.resolve()
    test = titled_rows(folder / "test.csv")
    sample = random.Random(0).sample(test, SLOW_SAMPLE)
    prepare(home, folder, test)

    for method in options.methods:
        rows = sample if method == "vision-language" else test
        titles = dict(zip((row["id"] for row in rows), suggestions(method, home, folder, rows), strict=True))
        (home / f"{method}.json").write_text(json.dumps(titles))

    kept = {name: json.loads(path.read_text()) for name in METHODS if (path := home / f"{name}.json").exists()}
    headings = ("titles", "BLEU-1", "BLEU-4", "ROUGE-L", "CIDEr", "distinct", "malformed")
    print(" " * 18, *(f"{heading:>9}" for heading in headings))
    for method, titles in kept.items():
        print_scores(method, test if len(titles) == len(test) else sample, titles)
    if {"default", "vision-language"} <= kept.keys():
        print_scores("default", sample, kept["default"])


if __name__ == "__main__":
    main()
