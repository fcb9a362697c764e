from django.utils.translation import gettext_lazy as _

from annotations.jobs.kinds import job_kind
from annotations.studies import preparation
from annotations.studies.models import Stage, Study
from ml.progress import Progress


@job_kind("prepare_study", _("Preparing a study"), is_long=True)
def prepare_study(progress: Progress, study_id: int, edition: int) -> None:
    if study := Study.objects.filter(pk=study_id, edition=edition, stage=Stage.DRAFT).first():
        preparation.prepare(study, progress)


@job_kind("score_study", _("Scoring imported titles"), is_long=True)
def score_study(progress: Progress, study_id: int) -> None:
    if study := Study.objects.filter(pk=study_id).first():
        preparation.score_imported(study, progress)
