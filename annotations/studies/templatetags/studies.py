from dataclasses import dataclass

from django import template

from annotations.accounts.models import User
from annotations.studies.links import studies_open_to
from annotations.studies.models import Rater, Study
from annotations.studies.oversight import RaterProgress, progress_of_raters

register = template.Library()


@dataclass(frozen=True)
class OwnStudy:
    study: Study
    is_open: bool  # to this account
    progress: RaterProgress | None  # once they have consented

    @property
    def awaits_answers(self) -> bool:
        return self.is_open and not (self.progress and self.progress.is_finished)


@register.simple_tag
def studies_of(account: User) -> list[OwnStudy]:
    """Those that await answers come first. Closed ones stay, since an account has no other way to withdraw."""
    open_to_them = set(studies_open_to(account))
    begun = {
        rater.study: progress
        for rater in Rater.objects.filter(link__account=account).select_related("study")
        for progress in progress_of_raters(rater.study, pk=rater.pk)
    }
    studies = [OwnStudy(study, study in open_to_them, begun.get(study)) for study in open_to_them.union(begun)]
    return sorted(studies, key=lambda own: (not own.awaits_answers, -own.study.pk))
