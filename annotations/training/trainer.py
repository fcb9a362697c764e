"""One training, from the catalogue to a finished version. Run again after a crash, it goes on where it was."""

import math
import random
from dataclasses import replace
from enum import StrEnum
from functools import partial

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from annotations.core.errors import Refusal
from annotations.suggestions.embeddings import encoder_key
from annotations.suggestions.engines import workshop
from annotations.suggestions.model_files import StoredCheckpoints, delete_files, write_model
from annotations.suggestions.models import Kind, ModelVersion
from annotations.suggestions.recipes import recipe_of
from annotations.suggestions.versions import promote
from annotations.training.evaluation import TASKS, evaluate, is_no_worse
from annotations.training.material import Material
from annotations.training.splits import assign_splits
from ml.progress import Progress
from ml.training import CannotTrain, Dataset


class GoesLive(StrEnum):
    ON_A_WORD = "on_a_word"
    IF_NO_WORSE = "if_no_worse"
    AT_ONCE = "at_once"


def train(version: ModelVersion, *, goes_live: GoesLive, sample: int | None, progress: Progress) -> None:
    if version.encoder != encoder_key():  # its first try, or the encoder has changed since the last
        _gather(version, sample, progress)
    if not version.file_sha256:
        _learn(version, progress)
    evaluation = evaluate(version, progress)
    StoredCheckpoints(version).clear()
    with transaction.atomic():
        if _update(version, finished_at=timezone.now()):
            evaluation.save()
            if goes_live == GoesLive.AT_ONCE or (goes_live == GoesLive.IF_NO_WORSE and is_no_worse(evaluation)):
                promote(by=None, version=version)


def refuse_too_few(version: ModelVersion, *, needed: int, found: int) -> None:
    if found < needed:
        message = (
            _("The %(engine)s engine needs %(needed)s titled paintings to train on, and has %(found)s.")
            if version.kind == Kind.TITLES
            else _("The %(engine)s engine needs %(needed)s tagged paintings to train on, and has %(found)s.")
        )
        advice = _("Held-out paintings and duplicates do not count. Review or import some more, then retrain.")
        raise Refusal(f"{message % {'engine': version.engine, 'needed': needed, 'found': found}} {advice}")


def _gather(version: ModelVersion, sample: int | None, progress: Progress) -> None:
    """Fixes what it trains on, since a checkpoint holds only for the same examples."""
    delete_files(version)
    assign_splits(progress)
    material = Material.current(version.kind)
    if sample:
        drawn = random.Random(version.engine_settings["seed"]).sample(material.train, min(sample, len(material.train)))
        material = replace(material, train=drawn, val=[])
    refuse_too_few(version, needed=recipe_of(version).fewest_examples, found=len(material.train))
    _update(
        version,
        encoder=encoder_key(),
        examples=len(material.train) + len(material.val),
        data_fingerprint=material.keep_with(version),
        file_sha256="",
        curves={},
    )


def _learn(version: ModelVersion, progress: Progress) -> None:
    recipe, material, examples = recipe_of(version), Material.of(version), TASKS[version.kind].examples
    lent = replace(
        workshop(progress), record_loss=partial(_record_loss, version), checkpoints=StoredCheckpoints(version)
    )
    data = Dataset(examples(material.train), examples(material.val))
    try:
        model = recipe.train(data, recipe.settings(**version.engine_settings), lent)
    except CannotTrain as reason:
        raise Refusal(str(reason)) from reason
    _update(version, file_sha256=write_model(version, model))


def _record_loss(version: ModelVersion, curve: str, epoch: int, loss: float) -> None:
    earlier = version.curves.get(curve, [])[: epoch - 1]  # a resumed training repeats the epochs since its checkpoint
    _update(version, curves=version.curves | {curve: [*earlier, loss if math.isfinite(loss) else None]})


def _update(version: ModelVersion, **values: object) -> bool:
    """False where it was discarded, or finished by another worker."""
    for name, value in values.items():
        setattr(version, name, value)
    return bool(ModelVersion.objects.filter(pk=version.pk, finished_at=None).update(**values))
