"""Which model version is live."""

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from annotations.accounts.models import User
from annotations.core.errors import Refusal
from annotations.suggestions.embeddings import encoder_key
from annotations.suggestions.models import STARTER_VERSION, Kind, ModelVersion, Promotion
from annotations.suggestions.signals import version_promoted


def starter(kind: str) -> ModelVersion:
    untrained = {"engine": STARTER_VERSION, "finished_at": timezone.now}
    return ModelVersion.objects.get_or_create(kind=kind, number=0, defaults=untrained)[0]


def lock_versions(kind: str) -> None:
    """Until the transaction ends, nobody else starts or promotes one of this kind."""
    ModelVersion.objects.select_for_update().get(pk=starter(kind).pk)


def last_promotion(kind: str) -> Promotion | None:
    return Promotion.objects.filter(version__kind=kind).select_related("version").order_by("pk").last()


def live_version(kind: str) -> ModelVersion:
    """The starter stands in for a version that was trained on another encoder's vectors."""
    promotion = last_promotion(kind)
    return promotion.version if promotion and is_usable(promotion.version) else starter(kind)


def is_usable(version: ModelVersion) -> bool:
    return version.is_starter or (version.finished_at is not None and version.encoder == encoder_key())


def usable_versions(kind: str) -> list[ModelVersion]:
    """The newest first, and the starter last."""
    trained = ModelVersion.objects.finished().filter(kind=kind, encoder=encoder_key()).defer("curves")
    return [*trained.order_by("-number"), starter(kind)]


def versions_named(name: str) -> list[ModelVersion]:
    """One, or the starter of each kind."""
    usable = [version for kind in Kind.values for version in usable_versions(kind)]
    if found := [version for version in usable if version.name == name]:
        return found
    raise Refusal(
        _("No model version “%(name)s” can be used with this encoder. There are: %(names)s.")
        % {"name": name, "names": ", ".join(dict.fromkeys(map(str, usable)))}
    )


@transaction.atomic
def promote(*, by: User | None, version: ModelVersion) -> None:
    """Open suggestions are then renewed. Decisions and studies keep the version that they were made with."""
    if not is_usable(version):
        raise Refusal(
            _("%(version)s is unfinished, or was trained with another encoder. Retrain in its place.")
            % {"version": version}
        )
    lock_versions(version.kind)
    last = last_promotion(version.kind)
    if version != (last.version if last else starter(version.kind)):
        Promotion.objects.create(version=version, replaced=live_version(version.kind), by=by)
        version_promoted.send(Promotion)
