"""The paintings and the encoder for the tag benchmarks, which call the engines directly."""

import csv
from collections import Counter
from functools import cached_property

import numpy as np

from ml.encoders import Encoder
from ml.engines import Subject, Work
from ml.hub import model_folder
from ml.images import decoded, file_for_embedding, read_picture
from ml.tags.default.recipe import RECIPE, Settings
from ml.training import Dataset, TaggedWork, Workshop

ENCODER = "google/siglip2-base-patch16-224"
FEWEST_EXAMPLES = 5


def tags_of(row):
    return frozenset(row["tags"].split("|")) - {""}


def is_curated(row):
    return row["source"] == "wikiart" and row["tags"]


def common_tags(tag_sets):
    counts = Counter(tag for tags in tag_sets for tag in tags)
    return sorted(tag for tag, count in counts.items() if count >= FEWEST_EXAMPLES)


class Paintings:
    """`folder` holds catalogue.csv and test.csv. Embeddings are kept in `cache` for the next run."""

    def __init__(self, folder, cache):
        self.folder, self.cache = folder, cache
        cache.mkdir(exist_ok=True)
        self._known = {path.stem: dict(zip(*np.load(path).values(), strict=True)) for path in cache.glob("*.npz")}

    @cached_property
    def encoder(self):
        return Encoder(model_folder(ENCODER))

    def rows(self, sheet):
        with (self.folder / sheet).open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    def picture(self, file):
        return decoded(read_picture(self.folder / file).display)

    def works(self, rows):
        def embed(files):
            paths = [self.folder / file for file in files]
            return [self.encoder.embed_pictures([file_for_embedding(path, read_picture(path))])[0] for path in paths]

        vectors = self._kept("pictures", [row["file"] for row in rows], embed)
        return [Work(vector, row["artist"], row["style"]) for vector, row in zip(vectors, rows, strict=True)]

    def examples(self, rows, tags_of=tags_of):
        return [TaggedWork(work, tags_of(row)) for work, row in zip(self.works(rows), rows, strict=True)]

    def embed_phrases(self, phrases):
        return self._kept("phrases", phrases, lambda missing: self.encoder.embed_phrases(missing))

    def engine(self, examples, labels=None):
        labels = labels or sorted({tag for example in examples for tag in example.tags})
        workshop = Workshop(self.embed_phrases, self.embed_phrases, self.cache, list(map(Subject, labels)))
        return RECIPE.load(RECIPE.train(Dataset(examples), Settings(), workshop), workshop)

    def _kept(self, kind, keys, embed):
        known = self._known.setdefault(kind, {})
        if missing := [key for key in dict.fromkeys(keys) if key not in known]:
            known.update(zip(missing, embed(missing), strict=True))
            np.savez(self.cache / kind, list(known), list(known.values()))
        return np.stack([known[key] for key in keys])
