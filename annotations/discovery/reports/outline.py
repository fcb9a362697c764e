"""What a finished run has to show."""

from django.utils.translation import gettext as _

from annotations.core.tables import Table
from annotations.discovery.models import Candidate, MergeProposal, Part, Run
from annotations.discovery.reports import experiments, words
from annotations.discovery.reports.sections import Section


def sections_of(run: Run) -> list[Section]:
    return words.sections(run.results) if run.part == Part.WORDS else experiments.sections(run.results)


def tables_of(run: Run) -> list[Table]:
    """For a terminal, where proposals cannot be shown with their pictures."""
    note = _("Decide on them under Tags, Tag discovery.")
    if run.part == Part.CANDIDATES:
        rows = (
            Candidate.objects.undecided().order_by("-visibility").values_list("label", "visibility", "painting_count")
        )
        return [Table(str(run), [_("Tag"), _("Visibility"), _("Paintings")], list(rows), note, decimals=2)]
    if run.part == Part.MERGES:
        proposals = MergeProposal.objects.possible().undecided().order_by("-likeness")
        pairs = proposals.values_list("first__label", "second__label", "likeness")
        return [Table(str(run), [_("Tag"), _("Other tag"), _("Likeness")], list(pairs), note, decimals=2)]
    return [table for section in sections_of(run) for table in section.tables]
