"""The paintings that a version trains on and is judged on."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from annotations.collection.models import Split
from annotations.suggestions.model_files import read_material, write_material
from annotations.suggestions.models import ModelVersion
from annotations.suggestions.pipeline import is_embedded
from annotations.suggestions.works import Facts, facts_of
from annotations.training.labels import Labels, labels_of
from annotations.training.models import Placement
from annotations.training.splits import placed

Item = TypeVar("Item")


@dataclass(frozen=True)
class Row:
    facts: Facts
    split: str
    labels: Labels


@dataclass(frozen=True)
class Material:
    train: list[Row]
    val: list[Row]  # the engine may watch or learn from these, so they judge nothing
    judged: list[Row]

    @classmethod
    def current(cls, kind: str) -> "Material":
        """One painting from each family of near-duplicates. The splits must have been assigned."""
        paintings = placed().filter(is_embedded())
        labels = dict(labels_of(kind, paintings))
        places = {pk: (family, split) for pk, family, split in Placement.objects.values_list("pk", "family", "split")}
        rows: dict[int, Row] = {}
        for facts in facts_of(paintings):
            if facts.key in labels and facts.key in places:
                family, split = places[facts.key]
                rows.setdefault(family, Row(facts, split, labels[facts.key]))
        train, val, test = ([row for row in rows.values() if row.split == split] for split in Split.values)
        val, judged = watched_and_judged(val, test)
        return cls(train, val, [row for row in judged if row.labels.references])

    @classmethod
    def of(cls, version: ModelVersion) -> "Material":
        """As it was when the version began to train."""
        stored = json.loads(read_material(version))
        train, val = ([Row(Facts(*facts), split, Labels(*labels)) for facts, split, labels in part] for part in stored)
        return cls(train, val, [])

    def keep_with(self, version: ModelVersion) -> str:
        """Returns its fingerprint."""
        return write_material(version, json.dumps([_plain(self.train), _plain(self.val)]).encode())


def watched_and_judged(val: list[Item], test: list[Item]) -> tuple[list[Item], list[Item]]:
    # A sheet may mark only `train` and `val`, and then `test` holds just the few that came later.
    return (val, test) if 2 * len(test) >= len(val) else ([], val + test)


def seen_by(version: ModelVersion) -> set[int]:
    """The paintings that it trained on or watched, and their near-duplicates."""
    if version.is_starter:
        return set()
    material = Material.of(version)
    keys = {row.facts.key for row in (*material.train, *material.val)}
    families = dict(Placement.objects.values_list("pk", "family"))
    # A family goes by the key of a picture in it, which may since have moved to another painting.
    seen = {families[key] for key in keys & families.keys()} | {row.facts.image_id for row in material.train}
    return keys | {pk for pk, family in families.items() if family in seen}


def digest_of(rows: Sequence[Row], *also: object) -> str:
    return hashlib.sha256(json.dumps([_plain(rows), *also]).encode()).hexdigest()


def _plain(rows: Sequence[Row]) -> list[tuple[object, ...]]:
    return [(row.facts, row.split, tuple(vars(row.labels).values())) for row in rows]
