"""The statistics pages, and the report that holds them all."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version as installed_version
from typing import TYPE_CHECKING, Any

from django.db.models import Count, Q
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotations.core.tables import Cell, Table
from annotations.studies.models import ANCHORS, Panel, Rating, Study, source_name
from annotations.studies.oversight import flagged_yet_counted, progress_of_raters
from annotations.studies.results import groups, metrics, panels, sources
from annotations.studies.results.findings import Choice, Finding
from annotations.studies.results.observations import Observations, versions_of
from ml.statistics import screening

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

ALSO_PLOTTED_IN_THE_REPORT = ("semantic", "image_match")


@dataclass(frozen=True)
class Section:
    name: "StrOrPromise"
    findings: Callable[[Observations, Choice], list[Finding]]
    choices: tuple[str, ...] = ()  # the fields of `Choice` that it heeds


SECTIONS = {
    "groups": Section(gettext_lazy("By style group"), groups.findings, ("version",)),
    "metrics": Section(gettext_lazy("People and metrics"), metrics.findings, ("version", "panel", "metric")),
    "panels": Section(gettext_lazy("Agreement"), panels.findings),
    "sources": Section(gettext_lazy("Models compared"), sources.findings, ("panel",)),
}


def report(study: Study) -> dict[str, Any]:
    observations, chapters = Observations.of(study), []
    for section in SECTIONS.values():
        for version in versions_of(study) if "version" in section.choices else [""]:
            found = section.findings(observations, Choice(version, more_metrics=ALSO_PLOTTED_IN_THE_REPORT))
            chapters.append((f"{section.name}: {version}" if version else section.name, found))
    return {"chapters": chapters, "titles": titles_table(observations), **methods(study)}


def titles_table(observations: Observations) -> Table:
    items, counts = observations.ratings.counts_by(observations.ratings.item)
    means = observations.ratings.means_by(observations.ratings.item)[1]
    rows: list[list[Cell]] = [
        [
            title.text,
            ", ".join(map(source_name, title.sources)),
            title.painting_key,
            title.group,
            int(count),
            float(mean),
        ]
        for title, count, mean in zip((observations.titles[i] for i in items), counts.sum(axis=1), means, strict=True)
    ]
    columns = [_("Title"), _("Source"), _("Painting"), _("Style group"), _("Ratings"), _("Mean")]
    return Table(_("Every rated title"), columns, rows, decimals=2)


def methods(study: Study) -> dict[str, Any]:
    counted = Rating.objects.filter(rater__study=study, rater__excluded=False)
    return {
        "study": study,
        "versions": versions_of(study),
        "anchors": ANCHORS.items(),
        "screening": screening,
        "flagged": flagged_yet_counted(progress_of_raters(study)),
        "scipy": installed_version("scipy"),
        "items": study.items.count(),
        "excluded": study.raters.filter(excluded=True).prefetch_related("exclusions").order_by("pk"),
        **study.paintings.tally(),
        **counted.aggregate(
            ratings=Count("score"),
            not_judged=Count("pk", filter=Q(score=None)),
            imported=Count("pk", filter=Q(rater__link=None)),
            experts=Count("rater", distinct=True, filter=Q(rater__panel=Panel.EXPERT)),
            others=Count("rater", distinct=True, filter=Q(rater__panel=Panel.NON_EXPERT)),
        ),
    }
