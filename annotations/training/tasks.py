from django.utils.translation import gettext_lazy as _

from annotations.jobs.kinds import job_kind
from annotations.suggestions.model_files import delete_files
from annotations.suggestions.models import ModelVersion
from annotations.training import evaluation, trainer
from annotations.training.splits import assign_splits
from ml.progress import Progress


@job_kind("train", _("Retraining"), is_long=True)
def train(progress: Progress, version_id: int, goes_live: str, sample: int | None) -> None:
    stored = ModelVersion.objects.filter(pk=version_id)
    if version := stored.filter(finished_at=None).first():
        try:
            trainer.train(version, goes_live=trainer.GoesLive(goes_live), sample=sample, progress=progress)
        finally:
            if not stored.exists():  # discarded while this was still writing
                delete_files(version)


@job_kind("evaluate", _("Evaluating a model version"), is_long=True)
def evaluate(progress: Progress, version_id: int) -> None:
    assign_splits(progress)
    evaluation.evaluate(ModelVersion.objects.get(pk=version_id), progress).save()
