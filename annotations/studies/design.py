"""A study's life: designed, prepared by a worker, opened and closed."""

from collections.abc import Collection, Mapping
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from annotations.accounts.models import User
from annotations.core.errors import Refusal
from annotations.jobs.models import Job, Priority
from annotations.jobs.services import cancel, enqueue
from annotations.studies import tasks
from annotations.studies.models import MAX_PAINTINGS, Link, Panel, Sampling, Stage, Study, locked
from annotations.training.labels import title_labels

# The rest decides the items. Of these, raters have agreed to the instructions and been dealt by the hand's size.
CHANGEABLE_WHILE_OPEN = ("name", "accounts_panel")
_LEAVE_THE_ITEMS_ALONE = {*CHANGEABLE_WHILE_OPEN, "instructions", "hand_size"}


@transaction.atomic
def create_study(*, by: User, design: Mapping[str, Any]) -> Study:
    study = Study.objects.create(created_by=by, **design)
    if study.sampling != Sampling.PICKED:
        prepare_study(study=study)
    return study


@transaction.atomic
def change_design(*, study: Study, design: Mapping[str, Any]) -> None:
    study = locked(study)
    changed = {name for name, value in design.items() if getattr(study, name) != value}
    if changed - set(CHANGEABLE_WHILE_OPEN):
        _refuse_if_frozen(study)
    Study.objects.filter(pk=study.pk).update(**design)
    if changed - _LEAVE_THE_ITEMS_ALONE:
        study = _back_to_draft(study)
        if study.sampling != Sampling.PICKED or study.picked.exists():
            prepare_study(study=study)


@transaction.atomic
def pick(*, study: Study, add: Collection[int] = (), remove: Collection[int] = ()) -> None:
    """By the paintings' keys."""
    study = _back_to_draft(study)
    study.picked.add(*add)
    study.picked.remove(*remove)
    if study.picked.count() > MAX_PAINTINGS:
        raise Refusal(_("A study holds at most %(most)s paintings.") % {"most": MAX_PAINTINGS})


@transaction.atomic
def prepare_study(*, study: Study) -> None:
    study = _back_to_draft(study)
    if study.sampling == Sampling.PICKED and not study.picked.exists():
        raise Refusal(_("Pick at least one painting first."))
    arguments = {"study_id": study.pk, "edition": study.edition}
    (study.job,) = enqueue(tasks.prepare_study, [(arguments, 1)], priority=Priority.NORMAL)
    study.save(update_fields=["job"])


@transaction.atomic
def score_imported_study(*, study: Study) -> None:
    (study.job,) = enqueue(tasks.score_study, [({"study_id": study.pk}, 1)], priority=Priority.NORMAL)
    study.save(update_fields=["job"])


@transaction.atomic
def open_study(*, study: Study) -> None:
    """Freezes the items as the preview showed them, or opens a closed study again."""
    study = locked(study)
    if study.is_imported:
        raise Refusal(_("This study was imported, and has no questionnaire to open."))
    if study.stage == Stage.DRAFT:
        raise Refusal(_("The study’s titles are not ready yet."))
    if study.stage == Stage.READY:
        _refuse_if_out_of_date(study)
        study.opened_at = timezone.now()
        Link.objects.bulk_create(Link(study=study, panel=panel) for panel in Panel.values)
    study.stage, study.closed_at = Stage.OPEN, None
    study.save(update_fields=["stage", "opened_at", "closed_at"])


def close_study(*, study: Study) -> None:
    Study.objects.filter(pk=study.pk, stage=Stage.OPEN).update(stage=Stage.CLOSED, closed_at=timezone.now())


def is_deletable(study: Study) -> bool:
    """Ratings given here are never deleted. Imported ones still have their file."""
    return not study.raters.filter(link__isnull=False).exists()


@transaction.atomic
def delete_study(*, study: Study) -> None:
    study = locked(study)
    if not is_deletable(study):
        raise Refusal(_("People have taken part in this study, so it can be closed but not deleted."))
    cancel(jobs=Job.objects.filter(pk=study.job_id or 0))
    study.delete()


def _back_to_draft(study: Study) -> Study:
    study = locked(study)
    _refuse_if_frozen(study)
    cancel(jobs=Job.objects.filter(pk=study.job_id or 0))
    study.paintings.all().delete()
    study.stage, study.job, study.edition = Stage.DRAFT, None, study.edition + 1
    study.save(update_fields=["stage", "job", "edition"])
    return study


def _refuse_if_frozen(study: Study) -> None:
    if study.is_frozen:
        raise Refusal(_("This study has been opened, so its design is frozen. Make a new one."))


def _refuse_if_out_of_date(study: Study) -> None:
    for sampled in study.paintings.select_related("painting"):
        now = sampled.painting
        title = next(iter(title_labels(now.titles).references), "") if now else ""
        if now is None or now.deleted or (now.image_id, title) != (sampled.image_id, sampled.real_title):
            raise Refusal(
                _("“%(painting)s” has been changed or deleted since the preview was made. Prepare the study again.")
                % {"painting": sampled}
            )
