"""Chooses a study's paintings, and says in words how it did."""

import random
from collections import defaultdict
from dataclasses import dataclass

from django.utils.translation import gettext as _

from annotations.collection.models import Painting
from annotations.core.errors import Refusal
from annotations.studies.models import MAX_PAINTINGS, Sampling, Study
from annotations.suggestions.models import Kind, ModelVersion
from annotations.suggestions.works import facts_of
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
    # The starter has trained on nothing, so a small collection may make up its numbers from any painting.
    reserve = material.train if all(version.is_starter for version in versions) else []
    pool = [
        row
        for rows in (material.judged, material.val, reserve)
        for row in lots.sample(rows, len(rows))
        if row.labels.references and row.facts.key not in seen and row.facts.image_id not in restricted_pictures
    ]
    if not pool:
        raise Refusal(_("No held-out painting has a title and an unrestricted picture. Pick paintings one by one."))

    groups, members = StyleGroups.current(), defaultdict[str, list[Row]](list)
    for row in pool:
        members[groups.group_of(row.facts.style)].append(row)
    members.pop(OTHER, None)
    if study.sampling == Sampling.BY_GROUP and len(members) > 1:
        chosen = [row for rows in members.values() for row in rows[: study.per_group]]
        notes = [_("%(count)s paintings were drawn from each style group.") % {"count": study.per_group}]
        if short := [name for name in groups.styles if len(members[name]) < study.per_group]:
            notes.append(_("These groups had fewer to offer: %(names)s.") % {"names": ", ".join(short)})
    else:
        chosen = pool[: study.size]
        notes = [_("%(count)s paintings were drawn at random.") % {"count": len(chosen)}]
        if study.sampling == Sampling.BY_GROUP:
            notes.append(_("Fewer than two style groups had any to offer."))
    notes.append(
        _("The seed was %(seed)s. Untitled paintings, near-duplicates and restricted pictures were passed over.")
        % {"seed": study.seed}
    )
    if made_up := len({row.facts.key for row in chosen} & {row.facts.key for row in reserve}):
        notes.append(
            _("Too few were held out, so %(count)s come from the training set, which the starter has not seen either.")
            % {"count": made_up}
        )
    return [row.facts.key for row in chosen], notes
