"""A model version's files in storage, where every worker finds them."""

import hashlib
from contextlib import suppress

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils.translation import gettext as _

from annotations.suggestions.models import ModelVersion
from ml.hub import ModelUnavailable
from ml.stored import Model, UnreadableModel


def write_model(version: ModelVersion, model: Model) -> str:
    """Returns the file's hash. It is named by that, so a worker given up for dead overwrites nothing."""
    content = model.to_bytes()
    sha256 = hashlib.sha256(content).hexdigest()
    default_storage.save(_model_name(version, sha256), ContentFile(content))
    return sha256


def read_model(version: ModelVersion) -> Model:
    name = _model_name(version, version.file_sha256)
    try:
        content = _read(name)
        if hashlib.sha256(content).hexdigest() != version.file_sha256:
            raise UnreadableModel(_("it is damaged"))
        return Model.from_bytes(content)
    except (FileNotFoundError, UnreadableModel) as error:
        reason = _("it is missing") if isinstance(error, FileNotFoundError) else error
        raise ModelUnavailable(
            _("The file of %(version)s, %(name)s, cannot be used: %(reason)s. Put it back, or roll back.")
            % {"version": version, "name": name, "reason": reason}
        ) from error


def delete_files(version: ModelVersion) -> None:
    StoredCheckpoints(version).clear()
    _empty(_folder(version))


class StoredCheckpoints:
    def __init__(self, version: ModelVersion) -> None:
        self._folder = f"{_folder(version)}/checkpoints"

    def get(self, stage: str) -> Model | None:
        try:
            return Model.from_bytes(_read(self._name(stage)))
        except (FileNotFoundError, UnreadableModel):
            return None  # the stage starts again

    def __setitem__(self, stage: str, state: Model) -> None:
        default_storage.save(self._name(stage), ContentFile(state.to_bytes()))

    def clear(self) -> None:
        _empty(self._folder)

    def _name(self, stage: str) -> str:
        return f"{self._folder}/{hashlib.sha256(stage.encode()).hexdigest()[:16]}.safetensors"


def _folder(version: ModelVersion) -> str:
    return f"models/{version.pk}"


def _model_name(version: ModelVersion, sha256: str) -> str:
    return f"{_folder(version)}/{sha256[:16]}.safetensors"


def _read(name: str) -> bytes:
    with default_storage.open(name) as file:
        return file.read()


def _empty(folder: str) -> None:
    with suppress(FileNotFoundError):
        for name in default_storage.listdir(folder)[1]:
            default_storage.delete(f"{folder}/{name}")
