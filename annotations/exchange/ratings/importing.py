"""Stores a sheet of ratings, as a study of its own or in one that has these titles."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from annotations.accounts.models import User
from annotations.collection.models import Painting
from annotations.core.batches import batched
from annotations.core.errors import Refusal
from annotations.exchange.ratings.reading import RatingSheet, TitleKey, refuse_rows, spelling_key, title_key
from annotations.studies.design import score_imported_study
from annotations.studies.models import (
    CONTROLS,
    Exclusion,
    Item,
    Rater,
    Rating,
    SampledPainting,
    Stage,
    Study,
    key_of,
    locked,
)
from annotations.studies.rating import PSEUDONYM_LETTERS, new_pseudonyms
from annotations.training.labels import title_labels
from annotations.training.styles import OTHER, StyleGroups
from ml.metrics.names import METRICS

UNNAMED_SOURCE = "an unnamed model"  # stands wherever a version's name does, as in "the titles of …"
MAX_VERSIONS = 20
MAX_GROUPS = 100


@transaction.atomic
def import_study(*, by: User, name: str, sheet: RatingSheet) -> Study:
    """Where the sheet has no metrics, a worker computes them for the paintings that are in this collection."""
    study = Study.objects.create(
        name=name, created_by=by, is_imported=True, stage=Stage.CLOSED, closed_at=timezone.now(), accounts_panel=""
    )
    paintings = _paintings(study, sheet)
    items = {
        key: Item(
            study=study,
            sampled=paintings[key[0]],
            title=facts["title"],
            sources=list(facts["sources"]) or [UNNAMED_SOURCE],
            scores={metric: facts[metric] for metric in METRICS if metric in facts},
        )
        for key, facts in sheet.titles.items()
    }
    study.versions = sorted({source for item in items.values() for source in item.sources} - CONTROLS.keys())
    study.groups = list(dict.fromkeys(sampled.group for sampled in paintings.values()))
    if len(study.versions) > MAX_VERSIONS or len(study.groups) > MAX_GROUPS:
        limits = {"versions": MAX_VERSIONS, "groups": MAX_GROUPS}
        raise Refusal(_("A study holds at most %(versions)s models and %(groups)s style groups.") % limits)
    study.held_out_scores = sheet.held_out_scores
    study.save()
    SampledPainting.objects.bulk_create(paintings.values())
    Item.objects.bulk_create(items.values())
    _store(sheet, _add_raters(study, by, sheet, sheet.raters), {key: item.pk for key, item in items.items()})
    is_scored = study.held_out_scores or any(item.scores for item in items.values())
    if not is_scored and any(sampled.painting for sampled in paintings.values()):
        score_imported_study(study=study)
    return study


@transaction.atomic
def add_ratings(*, by: User, study: Study, sheet: RatingSheet) -> int:
    """Returns how many were new. It changes no stored rating, and adds none in the name of someone who rated here."""
    study = locked(study)
    if not study.is_frozen:
        raise Refusal(_("Open the study first, which freezes its titles."))
    items = {title_key(key, title): pk for pk, key, title in study.items.values_list("pk", "sampled__key", "title")}
    every = list(study.raters.all())
    by_name = {spelling_key(r.pseudonym): r for r in every} | {
        spelling_key(r.outside_id): r for r in every if r.outside_id
    }
    known = {name: by_name[spelling_key(name)] for name in sheet.raters if spelling_key(name) in by_name}
    given = Rating.objects.filter(rater__study=study).values_list("rater", "item", "score")
    stored = {(rater, item): score for rater, item, score in given}

    problems, fresh = {}, {}
    for (name, key), answer in sheet.answers.items():
        rater = known.get(name)
        if key not in items:
            problems[answer.row] = _("the study has no such title for the painting “%(key)s”") % {"key": key[0]}
        elif rater and (rater.pk, items[key]) in stored:
            if stored[rater.pk, items[key]] != answer.score:
                problems[answer.row] = _("“%(name)s” has given this title another rating already") % {"name": name}
        elif _belongs_to_another(name, rater, study):
            problems[answer.row] = _("“%(name)s” is, or was, someone else in this study; rename them") % {"name": name}
        elif rater and rater.panel != sheet.raters[name]["panel"]:
            problems[answer.row] = _("“%(name)s” is in the other panel") % {"name": name}
        else:
            fresh[name, key] = answer
    refuse_rows(sheet.name, problems)
    newcomers = dict.fromkeys(name for name, _key in fresh if name not in known)
    _store(replace(sheet, answers=fresh), known | _add_raters(study, by, sheet, newcomers), items)
    return len(fresh)


def _belongs_to_another(name: str, rater: Rater | None, study: Study) -> bool:
    """A pseudonym that nobody bears is of a rater who withdrew, and an old export must not bring them back."""
    if rater:
        return rater.link_id is not None or spelling_key(rater.outside_id) != spelling_key(name)
    return 0 < _number_in(name.upper()) <= study.raters_numbered


def _number_in(pseudonym: str) -> int:
    match = re.fullmatch(f"[{''.join(PSEUDONYM_LETTERS.values())}]([1-9][0-9]{{0,7}})", pseudonym)
    return int(match[1]) if match else 0


def _add_raters(study: Study, by: User, sheet: RatingSheet, names: Iterable[str]) -> dict[str, Rater]:
    """Names that are pseudonyms already stay. Any others are kept apart, like a crowd worker's id."""
    panels = {name: sheet.raters[name]["panel"] for name in names}
    if all(_number_in(name) > study.raters_numbered and name[0] == PSEUDONYM_LETTERS[panels[name]] for name in panels):
        pseudonyms, study.raters_numbered = list(panels), max(map(_number_in, panels), default=study.raters_numbered)
        study.save(update_fields=["raters_numbered"])
    else:
        pseudonyms = new_pseudonyms(study, panels.values())
    reasons = {name: reason for name in panels if (reason := sheet.raters[name].get("excluded"))}
    raters = {
        name: Rater(study=study, panel=panel, pseudonym=pseudonym, outside_id=name, excluded=name in reasons)
        for (name, panel), pseudonym in zip(panels.items(), pseudonyms, strict=True)
    }
    Rater.objects.bulk_create(raters.values())
    Exclusion.objects.bulk_create(
        Exclusion(rater=raters[name], excluded=True, reason=reason, by=by) for name, reason in reasons.items()
    )
    return raters


def _store(sheet: RatingSheet, raters: dict[str, Rater], items: dict[TitleKey, int]) -> None:
    for some in batched(sheet.answers.items(), 5_000):
        Rating.objects.bulk_create(
            Rating(rater_id=raters[name].pk, item_id=items[key], score=a.score, comment=a.comment, seconds=a.seconds)
            for (name, key), a in some
        )


def _paintings(study: Study, sheet: RatingSheet) -> dict[str, SampledPainting]:
    groups, catalogued, paintings = StyleGroups.current(), _catalogued(sheet.paintings), {}
    for key, facts in sheet.paintings.items():
        painting = catalogued.get(key)
        title = next(iter(title_labels(painting.titles).references), "") if painting else ""
        if title_key(key, facts.get("real_title", title)) != title_key(key, title):
            painting = None  # another collection's, which happens to have the same id
        paintings[key] = SampledPainting(
            study=study,
            key=key,
            painting=painting,
            image_id=painting.image_id if painting else None,
            real_title=facts.get("real_title", title),
            group=facts.get("style_group") or (groups.group_of(painting.style) if painting else OTHER),
            held_out=facts.get("held_out"),
        )
    return paintings


def _catalogued(keys: Iterable[str]) -> dict[str, Painting]:
    """By what an export calls it, or else by an accession number or a file name that only one painting has."""
    wanted, exported, others = set(keys), {}, defaultdict[str, set[int]](set)
    names: Any = Painting.objects.present().values_list("pk", "museum_id", "accession_number", "file_name", named=True)
    for painting in names.iterator():
        exported[key_of(painting)] = painting.pk
        for name in wanted.intersection([painting.accession_number, painting.file_name]):
            others[name].add(painting.pk)
    found = {name: pks.pop() for name, pks in others.items() if len(pks) == 1}
    found |= {key: exported[key] for key in wanted & exported.keys()}
    paintings = Painting.objects.in_bulk(found.values())
    return {key: paintings[pk] for key, pk in found.items()}
