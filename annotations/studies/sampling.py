"""Chooses a study's paintings, and says in words how it did."""

import random
from collections import defaultdict
from dataclasses import dataclass

from django.utils.translation import gettext as _

from annotations.collection.models import Painting
from annotations.core.errors import Refusal
from annotations.studies.models import MAX_PAINTINGS, Sampling, Study
from annotations.suggestions.models import Kind, ModelVersion
from annotations.suggestions.works import Facts, facts_of
from annotations.training.material import Material, Row
from annotations.training.styles import OTHER, StyleGroups


@dataclass(frozen=True)
class Sample:
    keys: list[int]  # of paintings, in a random order
    notes: list[str]


def draw_sample(study: Study, versions: list[ModelVersion], seen: set[int], lots: random.Random) -> Sample:
    """`seen` holds the paintings that any of the versions trained on. The splits must have been assigned."""
    if study.sampling == Sampling.PICKED:
        keys = [facts.key for facts in facts_of(study.picked.all())]
        notes = [_("The paintings were picked one by one.")]
    else:
        keys, notes = _held_out(study, versions, seen, lots)
    if len(keys) > MAX_PAINTINGS:
        raise Refusal(
            _("That makes %(count)s paintings, and the limit is %(most)s.")
            % {"count": len(keys), "most": MAX_PAINTINGS}
        )
    return Sample(lots.sample(keys, len(keys)), notes)


def _held_out(
    study: Study, versions: list[ModelVersion], seen: set[int], lots: random.Random
) -> tuple[list[int], list[str]]:
    material = Material.current(Kind.TITLES)
    restricted_pictures = set(Painting.objects.filter(restricted=True).values_list("image", flat=True))

    def eligible(rows: list[Row]) -> list[Facts]:
        titled = [row.facts for row in lots.sample(rows, len(rows)) if row.labels.references]
        return [facts for facts in titled if facts.key not in seen and facts.image_id not in restricted_pictures]

    pool = eligible(material.judged) + eligible(material.val)
    groups, members = StyleGroups.current(), defaultdict[str, list[Facts]](list)
    for facts in pool:
        members[groups.group_of(facts.style)].append(facts)
    ungrouped = members.pop(OTHER, [])
    if study.sampling == Sampling.BY_GROUP and len(members) > 1:
        chosen = [facts for group in members.values() for facts in group[: study.per_group]]
        notes = [_("From each style group, %(count)s held-out paintings were drawn.") % {"count": study.per_group}]
        if short := [name for name in groups.styles if len(members[name]) < study.per_group]:
            notes.append(_("These groups had fewer to offer: %(names)s.") % {"names": ", ".join(short)})
        if ungrouped:
            notes.append(_("Paintings whose style is in no group were left out."))
    else:
        # The starter has trained on nothing, so a small collection may make up its numbers from any painting.
        reserve = eligible(material.train) if all(version.is_starter for version in versions) else []
        chosen = (pool + reserve)[: study.size]
        notes = [_("%(count)s paintings were drawn at random.") % {"count": len(chosen)}]
        if study.sampling == Sampling.BY_GROUP:
            notes.append(_("They could not be drawn by style, since they fall into fewer than two style groups."))
        if len(chosen) < study.size:
            text = _("%(size)s were asked for, but no more are held out.")
            notes.append(text % {"size": study.size})
        if len(chosen) > len(pool):
            text = _("Too few were held out, so %(count)s are from the training set, which the starter never saw.")
            notes.append(text % {"count": len(chosen) - len(pool)})
    if not chosen:
        raise Refusal(_("No held-out painting has a title and an unrestricted picture. Pick paintings one by one."))
    text = _("The seed was %(seed)s. Untitled paintings, near-duplicates and restricted pictures were passed over.")
    return [facts.key for facts in chosen], [*notes, text % {"seed": study.seed}]
