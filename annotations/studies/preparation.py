"""Turns a design into items, with their titles and scores. It runs models, so only workers do."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from django.db import transaction
from django.utils.translation import gettext as _

from annotations.collection.models import Painting
from annotations.core.batches import IDS_PER_QUERY, batched
from annotations.core.errors import Refusal
from annotations.studies.models import DECOY, REAL, WHOLE_SET, Item, SampledPainting, Stage, Study, key_of
from annotations.studies.sampling import draw_sample
from annotations.suggestions.engines import engine_of, workshop
from annotations.suggestions.models import Kind, ModelVersion
from annotations.suggestions.recipes import works_a_second
from annotations.suggestions.versions import usable_versions, versions_named
from annotations.suggestions.works import works_of
from annotations.training.evaluation import current_evaluation
from annotations.training.labels import labels_of, title_labels
from annotations.training.material import seen_by
from annotations.training.scoring import TitleScorer
from annotations.training.splits import assign_splits
from annotations.training.styles import StyleGroups
from ml.engines import Work
from ml.progress import Progress
from ml.text import words
from ml.titles.cleaning import without_serial
from ml.titles.house_style import HouseStyle

PAINTINGS_PER_DECOY = 5
FEWEST_DECOYS = 5
DECOYS_TRIED = 8  # a random title may happen to fit, and would then fail a careful rater
TITLES_FOR_HOUSE_STYLE = 5_000
DECIMALS = 4


@dataclass
class Exhibit:
    """A painting with the titles that it will be shown under."""

    painting: Painting
    work: Work
    titles: dict[str, str] = field(default_factory=dict)  # by source

    @property
    def references(self) -> list[str]:
        return title_labels(self.painting.titles).references


def prepare(study: Study, progress: Progress) -> None:
    versions = [next(v for v in versions_named(name) if v.kind == Kind.TITLES) for name in study.versions]
    assign_splits(progress)
    lots, seen = random.Random(study.seed), set[int]().union(*map(seen_by, versions))
    sample = draw_sample(study, versions, seen, lots)
    if not (exhibits := _exhibits(sample.keys)):
        raise Refusal(_("None of the picked paintings has a picture that can be read. Pick others."))
    for version in versions:
        _add_titles_of(version, exhibits, progress)
    scorer = TitleScorer(progress)
    catalogued = {pk: labels.references[0] for pk, labels in sorted(labels_of(Kind.TITLES)) if labels.references}
    notes = sample.notes + _add_controls(study, exhibits, catalogued, scorer, lots)

    examples = lots.sample(list(catalogued.values()), min(len(catalogued), TITLES_FOR_HOUSE_STYLE))
    disguise, groups = disguiser(examples), StyleGroups.current()
    paintings, items, asked = [], [], []
    for exhibit in exhibits:
        paintings.append(_copy_of(exhibit, study, groups, held_out=exhibit.painting.pk not in seen))
        for title, sources in _distinct(exhibit.titles):
            items.append(Item(study=study, sampled=paintings[-1], title=disguise(title), sources=sources))
            asked.append((exhibit, title))
    for item, scores in zip(items, _scores(scorer, asked), strict=True):
        item.scores = scores
    held_out_scores, how = _held_out_scores(versions, progress)

    made = {"groups": groups.names, "held_out_scores": held_out_scores, "notes": notes + scorer.notes + how}
    with transaction.atomic():
        if Study.objects.filter(pk=study.pk, edition=study.edition, stage=Stage.DRAFT).update(
            stage=Stage.READY, **made
        ):
            SampledPainting.objects.bulk_create(paintings)
            Item.objects.bulk_create(items)


def score_imported(study: Study, progress: Progress) -> None:
    """For ratings that came without metrics, as far as their paintings and model versions are this collection's."""
    assign_splits(progress)
    items = list(study.items.filter(sampled__painting__isnull=False).select_related("sampled"))
    exhibits = {e.painting.pk: e for e in _exhibits(list({item.sampled.painting_id or 0 for item in items}))}
    items = [item for item in items if item.sampled.painting_id in exhibits]
    scorer = TitleScorer(progress)
    asked = [(exhibits[item.sampled.painting_id or 0], item.title) for item in items]
    for item, scores in zip(items, _scores(scorer, asked), strict=True):
        item.scores = scores
    versions = [version for version in usable_versions(Kind.TITLES) if version.name in study.versions]
    held_out_scores, how = _held_out_scores(versions, progress)
    seen = set[int]().union(*map(seen_by, versions)) & exhibits.keys()
    notes = [_("The metrics were computed after the import, against this catalogue’s titles."), *scorer.notes, *how]
    with transaction.atomic():
        Item.objects.bulk_update(items, ["scores"], batch_size=IDS_PER_QUERY // 3)
        for some in batched(seen):
            study.paintings.filter(painting__in=some).update(held_out=False)
        Study.objects.filter(pk=study.pk).update(held_out_scores=held_out_scores, notes=notes)


def disguiser(catalogued_titles: Sequence[str]) -> Callable[[str], str]:
    """Writes any title in the collection's style, from its words alone, so that no capital betrays its source."""
    style = HouseStyle.learn(catalogued_titles)
    return lambda title: style.dress(without_serial(title.lower().replace("’", "'")).rstrip(". ") or title.lower())


def _exhibits(keys: list[int]) -> list[Exhibit]:
    paintings, works = Painting.objects.in_bulk(keys), dict[int, Work]()
    for some in batched(keys):
        works |= works_of(Painting.objects.filter(pk__in=some))
    return [Exhibit(paintings[key], works[key]) for key in keys if key in works]


def _add_titles_of(version: ModelVersion, exhibits: list[Exhibit], progress: Progress) -> None:
    engine, done = engine_of(version, workshop(progress)), 0
    for some in batched(exhibits, math.ceil(works_a_second(version))):
        for exhibit, titles in zip(some, engine.suggest([exhibit.work for exhibit in some]), strict=True):
            if titles:
                exhibit.titles[version.name] = titles[0].text
        done += len(some)
        progress(_("Asking %(version)s for titles") % {"version": version}, done, len(exhibits))


def _add_controls(
    study: Study, exhibits: list[Exhibit], catalogued: dict[int, str], scorer: TitleScorer, lots: random.Random
) -> list[str]:
    notes = []
    if study.with_real_titles:
        for exhibit in exhibits:
            if exhibit.references:
                exhibit.titles[REAL] = exhibit.references[0]
        notes.append(_("Each painting’s real title was hidden among the items, where the catalogue had one."))
    if study.with_decoys:
        # From outside the sample, or a title that came twice would give the real one away.
        shown = {exhibit.painting.pk for exhibit in exhibits}
        others = [title for pk, title in catalogued.items() if pk not in shown] or list(catalogued.values())
        step = max(1, min(PAINTINGS_PER_DECOY, len(exhibits) // FEWEST_DECOYS))
        for exhibit in exhibits[::step]:  # evenly through the deck, so that every hand holds some
            taken = set(map(_identity, [*exhibit.references, *exhibit.titles.values()]))
            if tried := [t for t in lots.sample(others, min(DECOYS_TRIED, len(others))) if _identity(t) not in taken]:
                exhibit.titles[DECOY] = tried[scorer.image_matches([exhibit.work] * len(tried), tried).argmin()]
        notes.append(
            _("%(count)s paintings also came with another’s title: of up to %(tried)s drawn, the worst image match.")
            % {"count": sum(DECOY in exhibit.titles for exhibit in exhibits), "tried": DECOYS_TRIED}
        )
    return notes


def _identity(title: str) -> str:
    return " ".join(words(without_serial(title)))


def _distinct(titles: dict[str, str]) -> list[tuple[str, list[str]]]:
    found: dict[str, tuple[str, list[str]]] = {}
    for source, title in titles.items():
        found.setdefault(_identity(title), (title, []))[1].append(source)
    return list(found.values())


def _copy_of(exhibit: Exhibit, study: Study, groups: StyleGroups, *, held_out: bool) -> SampledPainting:
    return SampledPainting(
        study=study,
        painting=exhibit.painting,
        image_id=exhibit.painting.image_id,
        key=key_of(exhibit.painting),
        real_title=next(iter(exhibit.references), ""),
        group=groups.group_of(exhibit.painting.style),
        held_out=held_out,
    )


def _scores(scorer: TitleScorer, asked: list[tuple[Exhibit, str]]) -> list[dict[str, float]]:
    """A painting without a real title has only the image match."""
    if not asked:
        return []
    works, titles = [exhibit.work for exhibit, _title in asked], [title for _exhibit, title in asked]
    found = scorer.score(works, titles, [exhibit.references or [title] for exhibit, title in asked]).items
    return [
        _rounded({metric: found[metric][row] for metric in (found if exhibit.references else ["image_match"])})
        for row, (exhibit, _title) in enumerate(asked)
    ]


def _held_out_scores(versions: list[ModelVersion], progress: Progress) -> tuple[dict[str, dict], list[str]]:
    scores, notes = {}, []
    for version in versions:
        evaluation = current_evaluation(version, progress)
        if results := evaluation.results:
            by_group = {group["name"]: _rounded(group["scores"]) for group in results["groups"] if group["scores"]}
            scores[version.name] = by_group | {WHOLE_SET: _rounded(results["methods"][0]["scores"])}
            notes.append(
                _("The metrics of %(version)s (engine: %(engine)s) rest on %(count)s held-out paintings.")
                % {"version": version, "engine": version.engine, "count": evaluation.paintings}
            )
            notes.append(_("METEOR here is %(variant)s.") % {"variant": results["meteor_variant"]})
    return scores, list(dict.fromkeys(notes))


def _rounded(scores: dict[str, float]) -> dict[str, float]:
    return {metric: round(float(score), DECIMALS) for metric, score in scores.items()}
